"""The immutable messages of the stages. An Evaluation is one of them at any time, and it carries its own progress."""

from collections.abc import Iterable

import attrs

from hookit_actors._actors.tickets import Ticket
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook
from hookit_actors._model.events import Event
from hookit_actors._model.runs import Ending, Run
from hookit_actors._process.fairness import Lane
from hookit_actors._rules.environment import Briefing, Draft, brief
from hookit_actors._rules.hookset import HookSet

Match = tuple[Hook, Ending | None]  # with an Ending if its filter could not finish


@attrs.frozen
class Round:
    """One Event on its way through the Hooks: first the Native Event, then each `hook_result`."""

    ticket: Ticket
    context: Context
    hooks: HookSet
    event: Event
    reactions: tuple[tuple[Run, ...], ...] = ()  # of the `hook_result` Events before this one

    def draft(self, hooks: Iterable[Hook], *, whole: bool = False) -> Draft:
        """The work of briefing these Hooks' commands."""
        seat, stdin = self.ticket.seat, any(hook.stdin for hook in hooks)
        return brief(self.event, self.context, seat.given_id, seat.cwd, stdin=stdin, whole=whole)


@attrs.frozen
class Message:
    round: Round

    @property
    def lane(self) -> Lane:
        return self.round.ticket.lane


@attrs.frozen
class Select(Message):
    """To Filter: go on from `candidates[position]`."""

    candidates: tuple[Hook, ...] | None = None
    position: int = 0
    matches: tuple[Match, ...] = ()


@attrs.frozen
class Write(Message):
    """To the Scribe. `draft` is its own unfinished work."""

    matches: tuple[Match, ...]
    draft: Draft | None = None


@attrs.frozen
class Invoke(Message):
    """To Precondition, then Shell: the Invocation of `matches[position]`. With `ending`, its command is over."""

    matches: tuple[Match, ...]
    briefing: Briefing | None  # None if no command will run
    runs: tuple[Run, ...]
    position: int
    id: str
    seconds: float = 0.0
    ending: Ending | None = None
    followers: tuple[tuple[str, Ending, float], ...] = ()  # the next Hooks' Invocations, which ran in its Batch

    @property
    def hook(self) -> Hook:
        return self.matches[self.position][0]

    def after(
        self, ending: Ending | None, seconds: float = 0.0, followers: tuple[tuple[str, Ending, float], ...] = ()
    ) -> "Invoke":
        progress = self.round, self.matches, self.briefing, self.runs, self.position
        return Invoke(*progress, self.id, self.seconds + seconds, ending, followers)


@attrs.frozen
class Aggregate(Message):
    """To the Aggregator: every Hook of the Round has had its turn."""

    runs: tuple[Run, ...]


@attrs.frozen
class React(Message):
    """To Reaction: the Verdict is frozen, and this many results have had their reactions."""

    reactions: tuple[tuple[Run, ...], ...]
