"""Changing a JSON text so that whatever stays the same keeps its exact spelling.

The text may have comments and trailing commas. No comment is lost: those of a value that goes stay where it stood.
"""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

import attrs

from hookit_actors._catalog.parsing import COMMENT, STRING, parse

_TRIVIA = re.compile(rf"(?:[\s\ufeff]|{COMMENT})*+")
_COMMENTS_ON_THIS_LINE = re.compile(rf"(?:[ \t]*+(?:{COMMENT}))*+(?=[ \t]*+[\r\n])|")
_STRING_OR_COMMENT = re.compile(f"{STRING}|(?P<comment>{COMMENT})")
_SCALAR = re.compile(rf"{STRING}|[\w.+-]+")
_BRACKET = re.compile(rf"{STRING}|{COMMENT}|(?P<opens>[\[{{])|(?P<closes>[\]}}])")
_INDENT = re.compile(r'^[ \t]+(?=")', re.MULTILINE)
# A list or object that was empty before we wrote into it ends with a blank line, so that a removal can leave it.
_FILLED = re.compile(r"\n\r?\n[ \t]*[]}]\Z")


@attrs.frozen
class _Item:
    """A member of an object, or an element of a list, in the order of its parts."""

    above: str  # the blanks and comments before it
    label: str  # a member's key and colon
    value: str
    before_comma: str = ""
    beside: str = ""  # the comments on the rest of its line

    @property
    def key(self) -> str:
        return str(json.JSONDecoder().raw_decode(self.label)[0])

    @property
    def text(self) -> str:
        return self.above + self.label + self.value + self.before_comma + self.beside


@attrs.frozen
class _Container:
    """An object or a list, in the order of its parts."""

    opening: str  # the bracket, and the comments on the rest of its line
    items: list[_Item]
    has_trailing_comma: bool
    closing: str  # the blanks and comments before the bracket, and the bracket


def edited(text: str, new: dict[str, Any], *, mark_filled: bool = False) -> str:
    """`text` is JSON for an object, with no duplicate key. The result stands for `new`.

    With `mark_filled`, `with_empty_ones` can later tell which lists and objects were there, but empty.
    """
    start = _skip_trivia(text, 0)
    end = _end_of_value(text, start)
    indent = _INDENT.search(text)
    writer = _JsonEditor(
        step=indent[0] if indent else "  ", newline="\r\n" if "\r\n" in text else "\n", marks=mark_filled
    )
    body = text[start:end]
    return text[:start] + writer.edit(body, parse(body, ""), new, indent="", is_top=True) + text[end:]


def with_empty_ones(text: str, new: dict[str, Any]) -> dict[str, Any]:
    """`new`, with an empty list or object in the place of each that it lacks and that `edited` once found empty.

    `new` is what `text` stands for, less some of its members and elements.
    """
    restored = {}
    for item in _split(text[_skip_trivia(text, 0) :]).items:
        key = item.key
        was_empty = bool(_FILLED.search(item.value))
        if item.value.startswith("{"):
            members = with_empty_ones(item.value, new.get(key, {}))
            if members or was_empty or key in new:
                restored[key] = members
        elif was_empty or key in new:
            restored[key] = new.get(key, [])
    return restored


def comments(text: str) -> list[str]:
    return [found["comment"] for found in _STRING_OR_COMMENT.finditer(text) if found["comment"]]


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    assert found
    return found.end()


def _skip_trivia(text: str, position: int) -> int:
    return _end_of(_TRIVIA, text, position)


def _end_of_value(text: str, start: int) -> int:
    if text[start] not in "[{":
        return _end_of(_SCALAR, text, start)
    depth = 0
    for found in _BRACKET.finditer(text, start):
        depth += bool(found["opens"]) - bool(found["closes"])
        if depth == 0:
            break
    return found.end()


def _split(text: str) -> _Container:
    """`text` starts with an object or a list."""
    items = []
    has_comma = False
    position = _end_of(_COMMENTS_ON_THIS_LINE, text, 1)
    opening = text[:position]
    while text[label_start := _skip_trivia(text, position)] not in "]}":
        value_start = label_start
        if text[0] == "{":
            colon = _skip_trivia(text, _end_of_value(text, label_start))
            value_start = _skip_trivia(text, colon + 1)
        value_end = _end_of_value(text, value_start)
        comma = _skip_trivia(text, value_end)
        has_comma = text[comma] == ","
        rest_start = comma + 1 if has_comma else value_end
        end = _end_of(_COMMENTS_ON_THIS_LINE, text, rest_start)
        items.append(
            _Item(
                above=text[position:label_start],
                label=text[label_start:value_start],
                value=text[value_start:value_end],
                before_comma=text[value_end:comma] if has_comma else "",
                beside=text[rest_start:end],
            )
        )
        position = end
    return _Container(opening, items, has_trailing_comma=has_comma, closing=text[position : label_start + 1])


def _indent_of(item: _Item) -> str | None:
    """None unless the item starts a line."""
    _, newline, last_line = item.above.replace("\r", "\n").rpartition("\n")
    return last_line.removesuffix(last_line.lstrip()) if newline else None


def _is_flat(value: Any) -> bool:
    members = value if isinstance(value, list) else [value]
    return not any(isinstance(member, dict | list) for member in members)


@attrs.frozen(kw_only=True)
class _JsonEditor:
    step: str
    newline: str
    marks: bool

    def edit(self, text: str, old: Any, new: Any, *, indent: str, is_top: bool = False) -> str:
        """`indent` is that of the line on which the value starts."""
        if json.dumps(old) == json.dumps(new):  # In Python, True == 1.
            return text
        is_same_kind = any(isinstance(old, kind) and isinstance(new, kind) for kind in (dict, list))
        if is_same_kind and ((old and new) or comments(text)):
            return self._edit_container(_split(text), old, new, indent)
        written = self._write(new, indent)
        if is_same_kind and not old and self.marks and not is_top:
            written = written[:-1].rstrip() + self.newline * 2 + indent + written[-1]
        return "".join(comment + self.newline + indent for comment in comments(text)) + written

    def _edit_container(self, container: _Container, old: Any, new: Any, indent: str) -> str:
        indents = [each for each in map(_indent_of, container.items) if each is not None]
        inner = indents[-1] if indents else indent + self.step
        is_on_one_line = bool(container.items) and not indents
        # What parts the items of one line. The first has none, which matters if another takes its place.
        gap = container.items[1].above if len(container.items) > 1 and not comments(container.items[1].above) else " "

        items: list[_Item] = []
        pairs = list(_paired(old, new))
        for position, key, value in pairs:
            if position is None:
                stays_on_the_line = is_on_one_line and _is_flat(value)
                item = _Item(
                    above=gap if stays_on_the_line else self.newline + inner,
                    label="" if key is None else f"{json.dumps(key, ensure_ascii=False)}: ",
                    value=json.dumps(value, ensure_ascii=False) if stays_on_the_line else self._write(value, inner),
                )
            else:
                item = container.items[position]
                if key is not None:
                    own_indent = _indent_of(item)
                    text = self.edit(item.value, old[key], value, indent=indent if own_indent is None else own_indent)
                    item = attrs.evolve(item, value=text)
            if is_on_one_line and not item.above.strip(" ") and not comments(container.items[0].above):
                is_displaced = position == 0 and items
                above = gap if is_displaced else item.above if items else container.items[0].above
                item = attrs.evolve(item, above=above)
            items.append(item)

        orphans = _orphaned_comments(container, [position for position, _, _ in pairs])
        pieces = [container.opening]
        for number, (item, (position, _, _)) in enumerate(zip(items, pairs, strict=True)):
            if position is not None:
                pieces += (self.newline + inner + comment for comment in orphans.get(position, ()))
            comma = "," if number < len(items) - 1 or container.has_trailing_comma else ""
            pieces.append(item.above + item.label + item.value + item.before_comma + comma + item.beside)
        pieces += (self.newline + inner + comment for comment in orphans.get(len(container.items), ()))
        pieces.append(container.closing)
        return self._joined(pieces, inner)

    def _joined(self, pieces: Iterable[str], indent: str) -> str:
        """The pieces as one text, in which no `//` comment swallows what follows it."""
        parts = []
        ends_in_comment = False
        for piece in pieces:
            if ends_in_comment and not piece.startswith(("\r", "\n")):
                parts.append(self.newline + indent)
            parts.append(piece)
            last = comments(piece)[-1:]
            ends_in_comment = bool(last) and last[0].startswith("//") and piece.endswith(last[0])
        return "".join(parts)

    def _write(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self.step, ensure_ascii=False).replace("\n", self.newline + indent)


def _paired(old: Any, new: Any) -> Iterator[tuple[int | None, str | None, Any]]:
    """For each item of `new`: its position in `old` if it has one, its key in an object, and its value."""
    if isinstance(new, dict):
        positions = {key: position for position, key in enumerate(old)}
        yield from ((positions.get(key), key, value) for key, value in new.items())
        return
    unused: dict[str, list[int]] = {}
    for position, value in enumerate(old):
        unused.setdefault(json.dumps(value), []).append(position)
    for value in new:
        equal = unused.get(json.dumps(value))
        yield equal.pop(0) if equal else None, None, value


def _orphaned_comments(container: _Container, kept: Iterable[int | None]) -> dict[int, list[str]]:
    """The comments of the items that go, by the position of the next item that stays, or else of the end."""
    kept = set(kept)
    orphans = {}
    pending: list[str] = []
    for position, item in enumerate(container.items):
        if position in kept:
            orphans[position], pending = pending, []
        else:
            pending += comments(item.text)
    return {**orphans, len(container.items): pending}
