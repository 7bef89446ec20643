"""Brace expansion: `a{b,c}` and `{1..3}`."""

import itertools
import re
from collections.abc import Iterator

from hookit_actors._operations.bash.limits import MAX_DEPTH, ScriptTooComplex
from hookit_actors._operations.bash.tree import Parameter, Part, Text, Word

_MAX_WORDS = 100_000
_MAX_CHARACTERS = 2_000_000
_TOO_MANY = "its braces make too many words"

_PIECE = re.compile(r"[{,}]|[^{,}]++")
_SEQUENCE = re.compile(
    r"(?:(?P<first>[-+]?[0-9]{1,18})\.\.(?P<last>[-+]?[0-9]{1,18})|(?P<from>[A-Za-z])\.\.(?P<to>[A-Za-z]))"
    r"(?:\.\.[-+]?(?P<step>[0-9]{1,18}))?"
)
_ZERO_PADDED = re.compile(r"-?0[0-9]")
_NAME_CHARACTER = re.compile(r"\w", re.ASCII)

_OPEN = Text("{", quoted=False)
_COMMA = Text(",", quoted=False)
_CLOSE = Text("}", quoted=False)

# What may stand at one place in a word: one run of parts for plain text, several for a pair of braces.
_Choices = list[tuple[Part, ...]]


class _CannotExpand(Exception):
    """Bash's own result is uncertain, or cannot be written as parts."""


def expand_braces(
    word: Word, *, max_words: int = _MAX_WORDS, max_characters: int = _MAX_CHARACTERS
) -> list[Word] | None:
    """Return the words that braces make of a word, or None if they cannot be known, as in `{1..$n}`.

    Raises ScriptTooComplex if they are too many or too long. A caller can only lower those limits.
    """
    if "{" not in word.source:
        return [word]
    limit = max(1, min(max_words, _MAX_WORDS, min(max_characters, _MAX_CHARACTERS) // len(word.source)))
    try:
        places = _places(word, limit)
        if places is None:
            return [word]
        return [_word(parts) for parts in _combinations(places, limit) if parts]
    except _CannotExpand:
        return None


def _places(word: Word, limit: int) -> list[_Choices] | None:
    """The word as a row of choices, or None if no braces in it expand."""
    places: list[_Choices] = []
    # For each brace that is open, the indices in `places` of the brace itself and of its commas.
    open_braces: list[list[int]] = []
    braces_with_dots: set[int] = set()
    expanded = False
    for piece in _pieces(word):
        places.append([(piece,)])
        index = len(places) - 1
        if open_braces and isinstance(piece, Text) and ".." in piece.text:
            braces_with_dots.add(open_braces[-1][0])
        elif piece == _OPEN:
            open_braces.append([index])
            braces_with_dots.discard(index)  # Indices are used again after an expansion.
            if len(open_braces) > MAX_DEPTH:
                raise ScriptTooComplex(f"its braces are nested more than {MAX_DEPTH} deep")
        elif piece == _COMMA and open_braces:
            open_braces[-1].append(index)
        elif piece == _CLOSE and open_braces:
            start = open_braces[-1][0]
            choices = _choices(places, [*open_braces[-1], index], limit)
            if choices:
                places[start:] = [choices]
                expanded = True
            elif start in braces_with_dots:
                # Bash takes `..` for a sequence. What it does with a faulty one depends on all that is in and after it.
                raise _CannotExpand
            # An outermost brace with no comma yet stays open: bash makes `a}` and `b` of `{a},b}`.
            if choices or len(open_braces) > 1 or (start, index) == (0, 1):
                open_braces.pop()
    return places if expanded else None


def _pieces(word: Word) -> Iterator[Part]:
    """The word's parts, with each unquoted brace and comma on its own."""
    for part in _joined(word.parts):
        if isinstance(part, Text) and not part.quoted:
            yield from (Text(piece, quoted=False) for piece in _PIECE.findall(part.text))
        else:
            yield part


def _choices(places: list[_Choices], marks: list[int], limit: int) -> _Choices:
    """What a pair of braces stands for, given where they and their commas are. Empty if they are plain text."""
    if len(marks) == 2:
        start, end = marks
        is_one_piece = end - start == 2 and len(places[start + 1]) == 1 and len(places[start + 1][0]) == 1
        return _sequence(places[start + 1][0][0], limit) if is_one_piece else []
    choices: _Choices = []
    for before, after in itertools.pairwise(marks):
        choices += _combinations(places[before + 1 : after], limit - len(choices))
    return choices


def _sequence(part: Part, limit: int) -> _Choices:
    match = _SEQUENCE.fullmatch(part.text) if isinstance(part, Text) and not part.quoted else None
    if not match:
        return []
    is_letters = bool(match["from"])
    first = ord(match["from"]) if is_letters else int(match["first"])
    last = ord(match["to"]) if is_letters else int(match["last"])
    step = int(match["step"] or 1) or 1
    values = range(first, last + 1, step) if first <= last else range(first, last - 1, -step)
    if len(values) > limit:
        raise ScriptTooComplex(_TOO_MANY)
    if is_letters:
        return [(Text(chr(value), quoted=False),) for value in values]
    ends = (match["first"], match["last"])
    width = max(map(len, ends)) if any(map(_ZERO_PADDED.match, ends)) else 0
    return [(Text(str(value).zfill(width), quoted=False),) for value in values]


def _combinations(places: list[_Choices], limit: int) -> _Choices:
    count = 1
    for choices in places:
        count *= len(choices)
        if count > limit:
            break
    if count > limit:
        raise ScriptTooComplex(_TOO_MANY)
    return [tuple(itertools.chain.from_iterable(chosen)) for chosen in itertools.product(*places)]


def _word(pieces: tuple[Part, ...]) -> Word:
    parts = _joined(pieces)
    for part, following in itertools.pairwise(parts):
        # Braces expand first, so `$a{b,c}` names the variables `ab` and `ac`.
        is_bare_name = isinstance(part, Parameter) and not part.quoted and part.source[1:].isidentifier()
        if is_bare_name and isinstance(following, Text) and _NAME_CHARACTER.match(following.text):
            raise _CannotExpand
    source = "".join(part.text if isinstance(part, Text) else part.source for part in parts)
    return Word(parts, source)


def _joined(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """The same parts, with each run of unquoted text made one."""
    joined: list[Part] = []
    for is_plain, run in itertools.groupby(parts, key=lambda part: isinstance(part, Text) and not part.quoted):
        if is_plain:
            joined.append(Text("".join(part.text for part in run if isinstance(part, Text)), quoted=False))
        else:
            joined += run
    return tuple(joined)
