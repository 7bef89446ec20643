"""The Filter stage: which Hooks apply to this Event?"""

import time

from hookit_actors._actors.messages import Match, Round, Select, Write
from hookit_actors._actors.stage import Pipeline, Stage
from hookit_actors._model.entries import Hook, runs_commands
from hookit_actors._model.events import weight
from hookit_actors._model.faults import internal_error
from hookit_actors._model.filters import Search
from hookit_actors._model.runs import Ending
from hookit_actors._rules import environment, matching

_SLICE_SECONDS = 0.001
_LIGHT_EVENT = 100_000  # at most about half a millisecond to write


class Filter(Stage[Select]):
    """Filters have no side effects, so all of a Round's are matched before its first Hook runs."""

    def __init__(self, pipeline: Pipeline, *, logging: bool) -> None:
        super().__init__(pipeline)
        self._logging = logging

    def handle(self, message: Select) -> None:
        round_ = message.round
        hooks = round_.hooks.candidates(round_.event) if message.candidates is None else message.candidates
        fields = matching.candidate(round_.event)
        matches = list(message.matches)
        deadline = time.monotonic() + _SLICE_SECONDS
        for position in range(message.position, len(hooks)):
            if position > message.position and time.monotonic() > deadline:
                self.pipeline.tell("Filter", Select(round_, hooks, position, tuple(matches)))
                return
            try:
                answer = matching.match(hooks[position], fields)
            except BaseException as error:
                matches.append((hooks[position], Ending.unstarted("error", internal_error(error, "its filter"))))
                continue
            if isinstance(answer, tuple):
                self._search(round_, hooks, position, tuple(matches), answer)
                return
            if answer:
                matches.append((hooks[position], None))
        self._pass_on(round_, tuple(matches))

    def _search(
        self,
        round_: Round,
        hooks: tuple[Hook, ...],
        position: int,
        matches: tuple[Match, ...],
        searches: tuple[Search, ...],
    ) -> None:
        def done(ending: Ending, _: float) -> None:
            found = () if ending.code == 1 else ((hooks[position], None if ending.code == 0 else ending),)
            self.pipeline.tell("Filter", Select(round_, hooks, position + 1, matches + found))

        self.pipeline.runner.searches.run(round_.ticket, searches, done)

    def _pass_on(self, round_: Round, matches: tuple[Match, ...]) -> None:
        commands = [hook for hook, _ in matches if runs_commands(hook)]
        if (matches and self._logging) or (commands and weight(round_.event) > _LIGHT_EVENT):
            self.pipeline.tell("Scribe", Write(round_, matches))
            return
        briefing = environment.finish(round_.draft(commands)) if commands else None
        self.pipeline.invoke(round_, matches, briefing)
