"""Leaving a file's text out of a call that we store or show. Any file may hold a secret of no known shape."""

import re
from collections.abc import Mapping
from typing import Any

_FILE_TOOLS = ("write", "edit", "apply_patch")
_PATH_KEY = re.compile(r"(?i)path|file|^uri$")
_TEXT_KEY = re.compile(r"(?i)contents?|text|data|diff|patch|edits|(?:old|new|file)_?(?:text|str|string|source|content)")
_PATCH_HEADER = re.compile(r"^[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to):.*", re.MULTILINE)
_HEREDOC = re.compile(r"""(?<!<)<<-?[ ]*\\?["']?(\w+)""")
_WRITES_A_FILE = re.compile(r"(?<![0-9])>(?!&)|\b(?:tee|apply_patch|patch|git apply)\b")
_LENGTH = re.compile(r"\[(?:over )?[\d,]+ characters?\]")
_SEARCHED = 20_000  # The next pattern is slow, and far fewer characters than these are ever stored.
_ECHO_TO_ENV_FILE = re.compile(
    r"""\b(?:echo|printf) ((?:"[^"]{0,2000}"|'[^']{0,2000}'|[^"'\n;&|>]){1,500}?)"""
    r"""(?= ?(?:>>?|\| ?tee(?: -a)?) ?\S{0,200}\.env)"""
)
_WRITES_ENV_FILE = re.compile(
    r"(?:> ?[^\s;|&]{0,300}?|(?:\btee |\bsed -i|\bopen\(|\bwrite\w*\()[^\n;|&]{0,300}?)(?<!process)(?<!meta)\.env\b"
)
_VARIABLE_VALUE = re.compile(r"""\b[A-Z][A-Z0-9_]{0,100}=(?!\[)("[^"\n]*"|'[^'\n]*'|[^\s"';|&]+)""")


def without_file_text(tool_name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """A tool's input, with a length such as `[120 characters]` in place of each text that it puts in a file."""
    return _object_without_text(given, is_about_a_file=tool_name.lower() in _FILE_TOOLS)


def _object_without_text(given: Mapping[str, Any], *, is_about_a_file: bool) -> dict[str, Any]:
    is_about_a_file = is_about_a_file or any(map(_PATH_KEY.search, given))
    return {key: _value_without_text(value, key, is_about_a_file=is_about_a_file) for key, value in given.items()}


def _value_without_text(value: Any, key: str, *, is_about_a_file: bool) -> Any:
    if isinstance(value, Mapping):
        return _object_without_text(value, is_about_a_file=is_about_a_file)
    if isinstance(value, list | tuple):
        return [_value_without_text(each, key, is_about_a_file=is_about_a_file) for each in value]
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("*** Begin Patch"):
        return "\n".join([*_PATCH_HEADER.findall(value), _length_of(value)])
    if is_about_a_file and _TEXT_KEY.fullmatch(key):
        return _length_of(value)
    if key in ("command", "cmd"):
        script = _without_heredocs(value)
        return _without_variables(script[:_SEARCHED]) + script[_SEARCHED:]
    return value


def _without_variables(script: str) -> str:
    """What goes to a `.env` file. There are many ways to write one, so every variable's value is left out then."""
    script = _ECHO_TO_ENV_FILE.sub(_with_length, script)
    return _VARIABLE_VALUE.sub(_with_length, script) if _WRITES_ENV_FILE.search(script) else script


def _without_heredocs(script: str) -> str:
    """A here-document that goes to a file. One that is a program's script or a commit's message stays."""
    kept = []
    lines = iter(script.split("\n"))
    for line in lines:
        kept.append(line)
        opening = _HEREDOC.search(line)
        if opening and _WRITES_A_FILE.search(line):
            body = []
            closing = []
            for body_line in lines:
                if body_line.strip() == opening[1]:
                    closing.append(body_line)
                    break
                body.append(body_line)
            kept += [_length_of("\n".join(body)), *closing] if body else closing
    return "\n".join(kept)


def _with_length(found: re.Match[str]) -> str:
    return found[0].removesuffix(found[1]) + _length_of(found[1])


def _length_of(text: str) -> str:
    if _LENGTH.fullmatch(text):  # It has been cleaned before.
        return text
    if text.endswith("…"):  # It has been cut.
        return f"[over {len(text) - 1:,} characters]"
    return "[1 character]" if len(text) == 1 else f"[{len(text):,} characters]"
