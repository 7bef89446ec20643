"""Finding the few Hooks that can match among thousands, without trying each.

A clue is something that an Event must have for a Hook to match: three characters in one field, which a pattern cannot
do without, or a word of a call, which a `match` names. A Hook has a few, and needs at least one of them.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

from hookit_actors._model.entries import Hook, compiled_match, conditions
from hookit_actors._model.jsonvalue import JsonObject

MIN_HOOKS = 8  # fewer are tried sooner than looked up
_WORDS = None  # in a field's place, for the clues that are words of the call
_PIECE = 3
_MAX_FIELDS = 8
_MAX_PATTERNS = 32
_MAX_CLAUSES = 1000
_MAX_PIECES = 64
_MAX_TEXT = 5000

Positions = Mapping[str, tuple[int, ...]]  # of the Hooks that have each clue


class ClueIndex(NamedTuple):
    """The places of a Phase's Hooks, by their clues."""

    by_field: Mapping[str, Positions]
    by_word: Positions
    in_field: Mapping[str | None, tuple[int, ...]]  # all those that are filed under each field, or under words
    without_clues: tuple[int, ...]

    def candidates(self, hooks: Sequence[Hook], fields: JsonObject, words: Collection[str] | None) -> tuple[Hook, ...]:
        """The Hooks that may match, in their order. `words` is None if the call's are not known."""
        found = set(self.without_clues)
        for field, by_piece in self.by_field.items():
            text = fields.get(field)
            if not isinstance(text, str):  # a pattern is only found in a string
                continue
            if len(text) > min(_MAX_TEXT, 8 * len(self.in_field[field])):  # trying each Hook is quicker
                found.update(self.in_field[field])
            else:
                found.update(*map(by_piece.__getitem__, by_piece.keys() & _pieces(text)))
        if words is None:
            found.update(self.in_field.get(_WORDS, ()))
        else:
            found.update(*[self.by_word[word] for word in words if word in self.by_word])
        return tuple([hooks[position] for position in sorted(found)])


class _Choice(NamedTuple):
    """One way to file a Hook. It needs one of the alternatives, and each alternative has all of its clues."""

    field: str | None
    alternatives: list[Collection[str]]


def build_index(hooks: Sequence[Hook]) -> Generator[None, None, ClueIndex]:
    """Files each Hook under its rarest clues. It yields often, so that it can be done a little at a time."""
    choices: list[list[_Choice]] = []
    counts: defaultdict[str | None, Counter[str]] = defaultdict(Counter)
    for hook in hooks:
        choices.append([*_by_words(hook), *(yield from _by_patterns(hook))])
        for choice in choices[-1]:
            counts[choice.field].update({clue for clues in choice.alternatives for clue in clues})
        yield
    filed: dict[str | None, defaultdict[str, list[int]]] = {}
    in_field: defaultdict[str | None, list[int]] = defaultdict(list)
    without_clues = []
    for position, ways in enumerate(choices):
        usable = [choice for choice in ways if choice.field in filed or len(filed) < _MAX_FIELDS]
        if usable:
            best = min(usable, key=lambda choice: _commonness(choice, counts[choice.field]))
            in_field[best.field].append(position)
            by_clue = filed.setdefault(best.field, defaultdict(list))
            for clue in _rarest(best, counts[best.field]):
                by_clue[clue].append(position)
        else:
            without_clues.append(position)
        yield
    frozen = {field: _frozen(by_clue) for field, by_clue in filed.items()}
    return ClueIndex(
        by_field=MappingProxyType({field: by_clue for field, by_clue in frozen.items() if field is not None}),
        by_word=frozen.get(_WORDS, MappingProxyType({})),
        in_field=MappingProxyType({field: tuple(positions) for field, positions in in_field.items()}),
        without_clues=tuple(without_clues),
    )


def _by_words(hook: Hook) -> Iterable[_Choice]:
    match = compiled_match(hook)
    if match and len(match.clauses) <= _MAX_CLAUSES and 0 < len(needed := match.needed_words) <= _MAX_CLAUSES:
        yield _Choice(_WORDS, list(needed))


def _by_patterns(hook: Hook) -> Generator[None, None, list[_Choice]]:
    choices = []
    for condition in conditions(hook)[:_MAX_FIELDS]:
        is_plain = len(condition.path) == 1 and not condition.values and len(condition.patterns) <= _MAX_PATTERNS
        if not is_plain or condition.key == "toolName":
            continue
        texts: list[str] = []
        for pattern in condition.patterns:
            texts += pattern.needed_texts() or [""]
            yield
        if all(len(text) >= _PIECE for text in texts):
            choices.append(_Choice(condition.key, [_pieces(text[-_MAX_PIECES:]) for text in texts]))
    return choices


def _pieces(text: str) -> set[str]:
    return {text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1)}


def _rarest(choice: _Choice, counts: Counter[str]) -> set[str]:
    return {min(clues, key=counts.__getitem__) for clues in choice.alternatives}


def _commonness(choice: _Choice, counts: Counter[str]) -> int:
    return sum(counts[clue] for clue in _rarest(choice, counts))


def _frozen(by_clue: Mapping[str, list[int]]) -> Positions:
    return MappingProxyType({clue: tuple(positions) for clue, positions in by_clue.items()})
