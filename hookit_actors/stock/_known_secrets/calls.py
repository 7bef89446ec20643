"""What the actor does for one call or result."""

import functools
import os
import re
from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors import Decision, Invocation, ToolCall, ToolResult
from hookit_actors.stock._known_secrets.env_files import EnvFileFinder, text_of
from hookit_actors.stock._known_secrets.values import secret_values
from hookit_actors.stock._paths import listed_paths
from hookit_actors.stock._secrets import REDACTED

_LARGEST_FILE = 2**23
_OLD_TEXT_KEY = re.compile(r"old_?(?:text|str|string)", re.IGNORECASE)

_finder_of = functools.lru_cache(maxsize=256)(EnvFileFinder)


def learn_secrets(invocation: Invocation) -> None:
    """Tell the session of the secrets that there are now. It keeps those that it already has."""
    home = invocation.env.get("HOME", "")
    files = [file for top in (invocation.project, *invocation.roots) for file in _finder_of(top).files()]
    values = secret_values(invocation.env.items(), invocation.project, home)
    for file in files:
        values |= secret_values(file.variables, os.path.dirname(file.path), home)
    templates = "\n".join(file.text for file in files if file.is_template)
    invocation.add_secrets(value for value in values if value not in templates)


def clean_result(invocation: Invocation) -> Decision:
    assert isinstance(invocation.event, ToolResult)
    learn_secrets(invocation)
    text = invocation.event.text
    cleaned = invocation.redact(text, patterns=False)
    if cleaned is None:
        return Decision.fail("it could not be cleaned in time")
    return Decision.ok() if cleaned == text else Decision.ok(result=cleaned)


def check_sharing(invocation: Invocation) -> Decision:
    folders = filter(os.path.isdir, invocation.paths)
    shared = {file.path for folder in folders for file in EnvFileFinder(folder).files() if file.variables}
    if shared:
        return Decision.fail(f"it would share {listed_paths(shared, invocation.project)}")
    return Decision.ok()


def check_overwriting(invocation: Invocation) -> Decision:
    """The model has read the mark in a secret's place, and is about to write it back as if it were the file's text."""
    assert isinstance(invocation.event, ToolCall)
    texts = list(_texts_in(invocation.event.input))
    new_marks = sum(text.count(REDACTED) for key, text in texts if not _OLD_TEXT_KEY.fullmatch(key))
    old_texts = [text for key, text in texts if _OLD_TEXT_KEY.fullmatch(key)]
    if not new_marks:
        return Decision.ok()
    learn_secrets(invocation)
    at_stake = set()
    for path in {path for operation in invocation.operations for path in operation.writes}:
        content = text_of(path, _LARGEST_FILE) or ""
        # A file may well have the mark itself, as a test of redaction does.
        replaced = [text for text in old_texts if text in content] if old_texts else [content]
        if new_marks > sum(text.count(REDACTED) for text in replaced) and invocation.redact(content) != content:
            at_stake.add(path)
    if at_stake:
        return Decision.fail(f"it would write {REDACTED} into {listed_paths(at_stake, invocation.project)}")
    return Decision.ok()


def _texts_in(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string of a tool's input, with the key that it stands under."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, Mapping):
        for name, member in value.items():
            yield from _texts_in(member, name)
    elif isinstance(value, tuple):
        for member in value:
            yield from _texts_in(member, key)
