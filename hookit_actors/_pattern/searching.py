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
        # Quick answers come first, so that one which settles the matter spares a search that would run away.
        undecided = []
        for sources, text in self.searches:
            answers = {pattern: pattern.quick_search(text) for pattern in map(compile_pattern, sources)}
            if any(answers.values()):
                continue
            patterns = [pattern for pattern, answer in answers.items() if answer is None]
            if not patterns:
                return False
            undecided.append((patterns, text))
        return all(any(pattern.search(text) for pattern in patterns) for patterns, text in undecided)
