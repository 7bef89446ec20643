import json
import pickle

import pytest

from hookit_actors import Catalog, CatalogError
from tests.support import catalog, hook

GUARD = json.dumps(
    {"local": {"a": hook("false", description="café", filter={"x": "\\d // /*"})}}, indent=2, ensure_ascii=False
)


def preset(*refs, **more):
    return {"description": "", "preset": list(refs), **more}


def action(type_="interrupt", outcome="block", **more):
    return hook(action={"type": type_, "outcome": outcome, **more})


def message(**more):
    return action("message", **{"message": "m", "delivery": "steer", **more})


def names(hooks):
    return [each.ref.removeprefix("local/") for each in hooks]


def load(tmp_path, content):
    (tmp_path / "hookit.json").write_bytes(content)
    return Catalog.load(tmp_path / "hookit.json")


@pytest.mark.parametrize(
    "content",
    [
        GUARD.encode("utf-8-sig"),
        GUARD.encode("utf-16"),
        ("\ufeff" + GUARD).encode("utf-16-be"),
        ("// mine\n" + GUARD).replace("\n", "\r\n").encode(),
        ("// mine\n" + GUARD).replace("\n", "\r").encode(),
        GUARD.replace("\n  }\n", ", /* why */\n  },\n").encode() + b" // end",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert load(tmp_path, content) == Catalog.from_dict(json.loads(GUARD))


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \r\n", "is empty"),
        (b"// nothing\n", "empty"),
        (GUARD.encode("cp1252"), "line 4: is not UTF-8"),
        (GUARD.encode()[:-9], r"line \d+, column \d+"),
        ('{\n"é": "\\d"}'.encode(), r"line 2, column 7: .*backslash is doubled"),
        ("{“local”: {}}".encode(), r"line 1, column 2: .*U\+201C"),
        (b"{'local': {}}", "double quotes"),
        (b'{"local": {}, "local": {}}', '"local" is a duplicate key'),
        (b'{"local": {"a": {"filter": {"x": 1, "x": 2}}}}', 'local/a: filter: "x" is a duplicate key'),
        (b'{"local": {"a": {"timeout": NaN}}}', "column 29"),
        (b'{"repos": [], "repos": []}', '"repos" is a duplicate key'),
        (b"{\r\n\r\n  x}", "line 3, column 3"),
        (b"{\r\r  x}", "line 3, column 3"),
        (b"{} {}", "column 4"),
        (b"```json\n{}\n```", "Markdown fence"),
        (b"[]", "must be an object, not a list"),
        (b"[" * 100_000, "nested more than 200"),
        (b'{"a":' * 300 + b"1" + b"}" * 300, "nested more than 200"),
        (b"{}" + b" " * 2**24, "16 MiB"),
        (b'{"locals": {}}', 'is not a Source.*did you mean "local"'),
        (b'{"a/b/c": {}}', "is not a Source"),
        (b'{"local": []}', "local: must be an object"),
        (b'{"$schema": 1}', "schema: must be a string"),
        (b'{"repos": ["a/b", "a/b"]}', "more than once"),
        (b'{"repos": ["local", {}]}', "not of the form owner/repo"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_says_why(tmp_path, content, says):
    with pytest.raises(CatalogError, match=f"hookit.json: .*{says}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("entry", "says"),
    [
        ("false", "must be an object"),
        ({"event": "tool_call", "shell": "true"}, "description: is missing"),
        ({"description": "", "hook": "tool_call", "shell": "true"}, 'older layout; rename it to "event"'),
        (hook(None), "does nothing"),
        (hook(""), "shell: must not be empty"),
        (hook(False), "shell: must be a string, not false"),
        (hook(when=None), "when: must be a string, not null"),
        (hook(default="false"), "default: must be true or false"),
        (hook(event="tool_cal"), 'event: .*did you mean "tool_call"'),
        (hook(Filter={}), '"Filter": is not a field; did you mean "filter"'),
        (hook(ref="x"), '"ref": is not a field'),
        (hook(options={}), '"options": is not a field'),
        *[(hook(timeout=bad), "timeout: must be") for bad in (0, 3601, True, "5", float("nan"))],
        *[(hook(event="agent_end", retries=bad), "retries: must be") for bad in (0, 21, 1.5)],
        (hook(retries=1), "retries: is for agent_end"),
        (hook(actor="a"), "actor: takes the shell's place"),
        (hook(**{"with": {}}), "with: .*no actor"),
        (hook(None, actor="a", **{"with": []}), "with: must be an object"),
        (hook(filter=[]), "filter: must be an object"),
        (hook(filter={"x": {"y": 1}}), "dotted key"),
        (hook(filter={"x": [[1]]}), "flat list"),
        (hook(event="hook_result", filter={"hookref": "a"}), 'did you mean "hookRef"'),
        (hook(event="hook_result", filter={"outcome": "^block$"}), "must be one of pass"),
        (hook(event="hook_result", filter={"code": "1"}), "must be a number or null"),
        (hook(action=[]), "action: must be an object"),
        (hook(action={"type": "interrupt"}), "action.outcome: is missing"),
        (action("interupt"), 'did you mean "interrupt"'),
        (action(outcome=[]), "outcome: must not be an empty list"),
        (action(outcome=["block", "patch"]), "never patch"),
        (action(code=[]), "code: must not be an empty list"),
        (action(code=True), "code: must be a number"),
        (action(code=0), "can never match"),
        (action(outcome="pass", code=[1, None]), "can never match"),
        (action(message="m"), '"message": is not a field'),
        (action("emit-custom-event", name=" "), "name: must not be blank"),
        (message(message="\n"), "message: must not be blank"),
        (message(sendAs="user", delivery="nextTurn"), "delivery: cannot be"),
        (message(sendAs="user", triggerTurn=False), "triggerTurn: cannot be given"),
        (message(delivery="nextTurn", triggerTurn=True), "triggerTurn: cannot be true"),
        (preset("b"), "not a Hook Reference"),
        (preset("owner/b"), "not a Hook Reference"),
        (preset("local/b", "local/b"), "more than once"),
        (preset("local/a"), "Presets do not nest"),
        (preset(shell="true"), '"shell": is not a field'),
    ],
)
def test_a_broken_entry_says_why(entry, says):
    with pytest.raises(CatalogError, match=f"local/a: .*{says}") as caught:
        catalog(a=entry)
    assert len(caught.value.problems) == 1


def test_what_looks_odd_but_is_allowed():
    loaded = catalog(
        a=hook(None, description="", when="", action={"type": "interrupt", "outcome": ["pass", "block"], "code": 0}),
        b=hook(event="hook_result", filter={"outcome": "pass", "code": 1}),
        c=hook(event="agent_end", retries=3.0),
        d=message(delivery="nextTurn", triggerTurn=False),
        **{"with space.é": preset()},
    )
    first = loaded.entries["local/a"]
    assert (first.shell, first.when, first.timeout, loaded.entries["local/c"].retries) == ("true", None, 5, 3)


def test_the_enabled_hook_set():
    loaded = catalog(
        a=hook(), p=preset("local/c", "gone/away/x", "local/a", default=True), b=hook(), c=hook(default=False)
    )
    assert names(loaded.enabled_hooks()) == ["a", "c", "b"]
    assert names(loaded.enabled_hooks(["local/b", "local/p"])) == ["c", "a", "b"]
    assert loaded.enabled_hooks([]) == ()
    with pytest.raises(CatalogError, match='did you mean "local/b"'):
        loaded.enabled_hooks(["locl/b"])
    with pytest.raises(CatalogError, match="not one string"):
        loaded.enabled_hooks("local/b")


def test_a_catalog_survives_json_and_pickle():
    loaded = Catalog.from_dict({"local": {"a": message(), "b": hook(filter={"x": "a+"})}, "o/r": {"p": preset()}})
    for again in (Catalog.from_dict(json.loads(json.dumps(loaded.to_dict()))), pickle.loads(pickle.dumps(loaded))):
        assert (again.digest, again.entries) == (loaded.digest, loaded.entries)
    assert catalog(a=hook(), b=hook()).digest != catalog(b=hook(), a=hook()).digest
