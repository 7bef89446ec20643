import json

import pytest

from hookit_actors._evaluation.redaction import Redaction, RedactTask

PATTERNS = (r"\bKEY\d+\b", r"(?<=\n)é😀(?=\t)")
SPELLINGS = {
    "JSON": (lambda text: json.dumps([text], ensure_ascii=False), lambda text: json.loads(text)[0]),
    "ASCII JSON": (lambda text: json.dumps([text]), lambda text: json.loads(text)[0]),
    "JSON in JSON": (lambda text: json.dumps(json.dumps(text)), lambda text: json.loads(json.loads(text))),
}


def redacted(text):
    task = RedactTask(PATTERNS, Redaction(text))
    assert task.run_if_quick(lambda: False) in (task.run(), None)
    return task.run().text


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("text", ["keys:\nKEY1", 'id\tKEY1\n\tKEY2"é', '"a"\né😀\tb', "\n" * 500 + "KEY3"])
def test_a_secret_in_a_json_string_is_found_as_it_is_in_text(text, spelling):
    write, read = SPELLINGS[spelling]
    assert "[redacted]" in redacted(text)
    assert read(redacted(write(text))) == redacted(text)


def test_a_text_with_escapes_and_no_secret_stays():
    assert redacted(r"C:\new\users\u12 \ud83d monKEY1") is None
