"""A file's named lists, and writing their members out where `{"list": NAME}` stands for them."""

from collections.abc import Iterator, Mapping
from typing import Any

from hookit_actors._catalog.files import MAX_FILE_BYTES
from hookit_actors._catalog.parsing import MAX_VALUES
from hookit_actors._model.codec import kind_of
from hookit_actors._model.jsonvalue import freeze
from hookit_actors._model.text import Suggester, quoted


class NamedLists:
    """The `lists` of one file, from frozen JSON. A method raises ValueError for a reference that it cannot follow."""

    def __init__(self, written: Any) -> None:
        self.problems = [f"lists: {problem}" for problem in _problems(written)]
        given = written if isinstance(written, Mapping) else {}
        self._lists = {name: _strings(members) for name, members in given.items()}
        self._suggester = Suggester(self._lists)
        # A few references to a long list would otherwise get round the limits on a file's size.
        self._values_left = MAX_VALUES
        self._characters_left = MAX_FILE_BYTES

    def in_entry(self, entry: Any) -> Any:
        """The entry with its lists written out. Whatever else is wrong with it is left for its validation."""
        if not isinstance(entry, Mapping):
            return entry
        readers = {
            "match": self._in_clauses,
            "filter": self._in_filter,
            "where": self._in_filter,
            "redact": self.in_list,
        }
        fields = dict(entry)
        for key in (key for key in readers if key in entry):
            try:
                fields[key] = readers[key](entry[key])
            except ValueError as error:
                raise ValueError(f"{key}: {error}") from None
        return freeze(fields) if self._lists else entry

    def in_list(self, value: Any) -> Any:
        """The value, with a reference written out whether it stands alone or as a member."""
        if _is_reference(value):
            return self._members(value)
        if not isinstance(value, tuple) or not any(map(_is_reference, value)):
            return value
        members: list[Any] = []
        for member in value:
            members += self._members(member) if _is_reference(member) else [member]
        return tuple(members)

    def _in_filter(self, filter_: Any) -> Any:
        if not isinstance(filter_, Mapping):
            return filter_
        return {key: self.in_list(value) for key, value in filter_.items()}

    def _in_clauses(self, clauses: Any) -> Any:
        if isinstance(clauses, tuple):
            return tuple(map(self._in_clauses, clauses))
        if not isinstance(clauses, Mapping):
            return clauses
        return {
            key: self._in_clauses(value) if key == "unless" else self.in_list(value) for key, value in clauses.items()
        }

    def _members(self, reference: Mapping[str, Any]) -> tuple[str, ...]:
        name = reference["list"]
        if not isinstance(name, str) or len(reference) > 1:
            raise ValueError('a named list is written {"list": "NAME"}, with nothing else')
        if name not in self._lists:
            raise ValueError(f'{quoted(name)} is not in the "lists" of this file{self._suggester.suggestion(name)}')
        members = self._lists[name]
        self._values_left -= len(members)
        if self._values_left >= 0:
            self._characters_left -= sum(map(len, members))
        if self._values_left < 0 or self._characters_left < 0:
            raise ValueError(f"with {quoted(name)} written out, the file's lists are past the limits of a file's size")
        return members


def _is_reference(value: Any) -> bool:
    return isinstance(value, Mapping) and "list" in value


def _strings(members: Any) -> tuple[str, ...]:
    return tuple(member for member in members if isinstance(member, str)) if isinstance(members, tuple) else ()


def _problems(written: Any) -> Iterator[str]:
    if not isinstance(written, Mapping):
        yield f"must be an object that gives each name its list, not {kind_of(written)}"
        return
    for name, members in written.items():
        if not isinstance(members, tuple):
            yield f"{quoted(name)}: must be a list of strings, not {kind_of(members)}"
        elif others := [member for member in members if not isinstance(member, str)]:
            hint = ", and named lists do not nest" if _is_reference(others[0]) else ""
            yield f"{quoted(name)}: holds only strings, not {kind_of(others[0])}{hint}"
