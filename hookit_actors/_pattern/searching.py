"""The searches of one filter, as a task for a worker process."""

from typing import NamedTuple

from hookit_actors._pattern.pattern import compile_pattern

_SOURCE_WEIGHT = 50  # Compiling a character of a pattern takes far longer than searching one of a text.


class Search(NamedTuple):
    """Succeeds if any of the patterns is found in the text."""

    sources: tuple[str, ...]
    text: str


class SearchTask(NamedTuple):
    """Whether all of the searches succeed."""

    searches: tuple[Search, ...]

    @property
    def size(self) -> int:
        return sum(len(search.text) + _SOURCE_WEIGHT * sum(map(len, search.sources)) for search in self.searches)

    def prepare(self) -> None:
        for search in self.searches:
            for source in search.sources:
                compile_pattern(source).prepare()

    def run(self) -> bool:
        return all(map(_succeeds, self.searches))


def _succeeds(search: Search) -> bool:
    return any(compile_pattern(source).search(search.text) for source in search.sources)
