"""Ruling out most Hooks of a Phase without trying each, so that 200 Hooks cost little more than 20.

Each Hook is filed under one thing that an Event must have for it to apply: a trait of one of the call's Operations,
which its `match` names, or a text in one field, which a pattern of its filter cannot do without.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import NamedTuple

import attrs

from hookit_actors._evaluation.matching import look_up
from hookit_actors._model.entries import Hook, compiled_match, conditions
from hookit_actors._model.filters import Condition
from hookit_actors._model.jsonvalue import JsonObject

# A stage looks texts up, so that must be over in about a millisecond. What does not fit is tried Hook by Hook.
_MAX_COMPARISONS = 2_000_000
_COMPARISONS_FOR_EACH_TEXT = 100
_MAX_FIELDS = 32
_MAX_PATTERNS = 32

FieldPath = tuple[str, ...]


class _NeededTexts(NamedTuple):
    """A filter cannot hold unless this field has one of these texts."""

    field: FieldPath
    texts: frozenset[str]


class _Shelf(NamedTuple):
    """The positions of the Hooks that need each trait, or each text of one field."""

    by_key: Mapping[str, tuple[int, ...]]
    everything: tuple[int, ...]


@attrs.frozen(eq=False, repr=False)
class HookIndex:
    """Some Hooks, filed by what they need of an Event."""

    hooks: tuple[Hook, ...]
    _by_trait: _Shelf
    _by_field: Mapping[FieldPath, _Shelf]
    _unfiled: tuple[int, ...]

    def candidates(self, fields: JsonObject, read_traits: Callable[[], Collection[str] | None]) -> tuple[Hook, ...]:
        """The Hooks that may apply, in their order. `read_traits` returns None if the call's are not known."""
        positions = {*self._unfiled, *self._with_texts(fields)}
        if self._by_trait.everything:
            positions.update(self._with_traits(read_traits()))
        return tuple([self.hooks[position] for position in sorted(positions)])

    def _with_traits(self, traits: Collection[str] | None) -> Iterable[int]:
        if traits is None:
            return self._by_trait.everything
        return [position for trait in traits for position in self._by_trait.by_key.get(trait, ())]

    def _with_texts(self, fields: JsonObject) -> Iterable[int]:
        positions: list[int] = []
        comparisons = 0
        for field, shelf in self._by_field.items():
            value = look_up(fields, field)
            if not isinstance(value, str):  # a pattern is only found in a string
                continue
            comparisons += len(shelf.by_key) * (len(value) + _COMPARISONS_FOR_EACH_TEXT)
            if comparisons > _MAX_COMPARISONS:
                positions += shelf.everything
                continue
            for text in filter(value.__contains__, shelf.by_key):
                positions += shelf.by_key[text]
        return positions


def build_index(hooks: Sequence[Hook]) -> HookIndex:
    by_trait: dict[int, Collection[str]] = {}
    by_field: dict[FieldPath, dict[int, Collection[str]]] = {}
    unfiled = []
    for position, hook in enumerate(hooks):
        match = compiled_match(hook)
        if match and match.needed_traits is not None:
            by_trait[position] = match.needed_traits
        elif (needed := _needed_texts(hook)) and (needed.field in by_field or len(by_field) < _MAX_FIELDS):
            by_field.setdefault(needed.field, {})[position] = needed.texts
        else:
            unfiled.append(position)
    shelves = MappingProxyType({field: _shelf(needs) for field, needs in by_field.items()})
    return HookIndex(tuple(hooks), _shelf(by_trait), shelves, tuple(unfiled))


def _shelf(needs: Mapping[int, Collection[str]]) -> _Shelf:
    by_key = defaultdict(list)
    for position, keys in needs.items():
        for key in keys:
            by_key[key].append(position)
    frozen = {key: tuple(positions) for key, positions in by_key.items()}
    return _Shelf(MappingProxyType(frozen), everything=tuple(needs))


def _needed_texts(hook: Hook) -> _NeededTexts | None:
    """Many Hooks name the same tool, so any other key of the filter rules out more."""
    tool_name_last = sorted(conditions(hook)[:_MAX_FIELDS], key=lambda condition: condition.key == "toolName")
    return next(filter(None, map(_needed_by, tool_name_last)), None)


def _needed_by(condition: Condition) -> _NeededTexts | None:
    if condition.values or len(condition.patterns) > _MAX_PATTERNS:
        return None
    by_pattern = [pattern.needed_texts() for pattern in condition.patterns]
    if not all(by_pattern):
        return None
    return _NeededTexts(condition.path, frozenset().union(*by_pattern))
