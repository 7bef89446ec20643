"""The Evaluation: one deeply immutable value that holds everything decided so far.

A stage never changes an Evaluation. It calls one of the methods here for the next value, and sends that on. These
records are named tuples because several are made for every Event, and a named tuple is copied fastest.
"""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from hookit_actors._evaluation.command_input import CommandInput, Variables
from hookit_actors._evaluation.hook_set import HookSet, Phase
from hookit_actors._evaluation.redaction import Redaction
from hookit_actors._evaluation.verdict import Verdict, conclude
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook, placement
from hookit_actors._model.events import Event
from hookit_actors._model.lane import Lane
from hookit_actors._model.outcomes import HookResult
from hookit_actors._model.runs import Ending, Run
from hookit_actors._operations.operation import Operation


class SessionInfo(NamedTuple):
    """What is fixed when a session opens."""

    id: str
    has_given_id: bool  # an id that the Engine made up does not reach commands
    group: str | None
    lane: Lane
    cwd: str
    project: str
    env: Variables  # on top of the Engine's ambient environment
    depth: int  # how many Hooks' commands the host itself runs inside
    is_data_only: bool  # its own Hooks are under `Limits(shell=False)`
    command_prefix: tuple[bytes, ...]
    opened_at: float  # since the epoch


class Request(NamedTuple):
    """What is captured when an Event is submitted."""

    key: int  # names the PendingEvaluation, which holds all that can change
    session: SessionInfo
    event: Event
    context: Context
    hooks: HookSet
    ambient: Variables
    catalog_digest: str
    required_digest: str | None
    work_trees: tuple[str, ...] = ()  # the other ones of the project's repository, if a Hook has a use for them
    allowed_refs: frozenset[str] = frozenset()  # the Hooks that a person has allowed this call to pass
    may_know_secrets: bool = False  # a HookActor tells the session of values to hide
    follows_correction: bool = False  # the agent is at work because an `agent_end` failed
    logs_environment: bool = False
    is_traced: bool = False

    def cleans_output_of(self, hook: Hook) -> bool:
        return self.may_know_secrets or bool(self.hooks.patterns_for(hook))


class MatchedHook(NamedTuple):
    """The Invocation of a Hook that matched, until it has a Hook Result."""

    hook: Hook
    invocation_id: str
    paths: tuple[str, ...] = ()  # that its `match` selected
    needs_worker: Literal["shared", "alone"] | None = None  # to tell whether it matches, or to read its Operations
    operations: tuple[Operation, ...] | bytes | Ending | None = None  # for its HookActor: read, pickled, or why not
    runs_last: bool = False  # its HookActor waits for the other Hooks of the Phase
    precondition_held: bool = False
    seconds: float = 0.0  # that its commands have taken
    failure: Ending | None = None  # its filter or match gave no answer, so it fails when its turn comes


class BriefReading(NamedTuple):
    """A call's Operations, read without the disk. They are None if that would take a stage too long."""

    operations: tuple[Operation, ...] | None


class TraceStep(NamedTuple):
    """Something that happened to one Hook, for `hookit explain`."""

    kind: Literal["missed", "when", "result"]
    hook: Hook
    event: Event
    reacting_to: str | None  # the Hook Reference of the originating result
    matched: MatchedHook | None = None
    ending: Ending | None = None
    changed: bool = False


class Evaluation(NamedTuple):
    """One Native Event on its way to an Outcome.

    It goes round once for the Native Event, and once more for each `hook_result` Event. A Round is a few Phases. In
    each Phase all the Hooks are matched, and then those that matched take their turns.
    """

    request: Request

    # This Round.
    event: Event  # as the Hooks so far have left it
    phases: tuple[Phase, ...]
    phases_begun: int = 0
    brief_reading: BriefReading | None = None  # of `event`, once a `match` needs it
    input_json: bytes | None = None  # of `event`, once a worker needs it
    runs: tuple[Run, ...] = ()
    earlier: tuple[HookResult, ...] = ()  # the results that HookActors are shown
    uncleaned: tuple[int, ...] = ()  # the places in `runs` whose text may still hold what should be redacted

    # This Phase.
    candidates: tuple[Hook, ...] = ()
    examined: int = 0  # how many of the candidates have been matched or have missed
    matched: tuple[MatchedHook, ...] = ()
    undecided: int = 0  # how many of those need a worker yet
    finished: int = 0  # how many of the matched Hooks have had their turn
    current: MatchedHook | None = None  # the Hook whose turn it is
    command_input: CommandInput | None = None
    redaction: Redaction | None = None

    # From the freeze on.
    verdict: Verdict | None = None
    reactions: tuple[tuple[Run, ...], ...] = ()  # the reactive Hooks' runs, for each originating result so far
    is_reacting: bool = False  # this Round is about a `hook_result` Event

    cost: int = 0  # toward the limit of a data-only session
    trace: tuple[TraceStep, ...] = ()

    @property
    def turn(self) -> MatchedHook:
        """The current Hook, for a stage that is only reached while there is one."""
        assert self.current is not None
        return self.current

    @property
    def next_phase(self) -> Phase:
        return self.phases[self.phases_begun]

    def with_next_phase(self, candidates: tuple[Hook, ...]) -> "Evaluation":
        """The next Phase begins, and these of its Hooks may match."""
        return self._replace(
            phases_begun=self.phases_begun + 1,
            candidates=candidates,
            examined=0,
            matched=(),
            finished=0,
            command_input=None,
            redaction=None,
        )

    def with_matches(self, found: Sequence[MatchedHook], examined: int, reading: BriefReading | None) -> "Evaluation":
        """More of the candidates have been examined, and these match, or may."""
        undecided = self.undecided + len([each for each in found if each.needs_worker])
        evaluation = self if reading is self.brief_reading else self._replace(brief_reading=reading)
        return evaluation._with_matched((*self.matched, *found), examined, undecided)

    def with_decided(self, decided: Mapping[str, MatchedHook | None]) -> "Evaluation":
        """A worker has looked at these Hooks, named by their Invocation's id. None is one that does not match."""
        updated = [decided.get(each.invocation_id, each) for each in self.matched]
        matched = tuple(filter(None, updated))
        undecided = sum(1 for each in matched if each.needs_worker)
        return self._with_matched(matched, self.examined, undecided)

    def with_precondition_held(self, seconds: float) -> "Evaluation":
        return self._replace(current=self.turn._replace(precondition_held=True, seconds=seconds))

    def with_changed_event(self, event: Event) -> "Evaluation":
        return self._replace(event=event, brief_reading=None, input_json=None, command_input=None)

    def without_result(self) -> "Evaluation":
        """The current Hook does not apply, and leaves no trace."""
        return self._replace(finished=self.finished + 1, current=self._following())

    def with_result(self, ending: Ending, seconds: float = 0.0, *, changed: bool = False) -> "Evaluation":
        """The current Hook has ended so."""
        turn = self.turn
        is_allowed = self._is_allowed(turn.hook)
        run = conclude(
            turn.hook, turn.invocation_id, ending, turn.seconds + seconds, changed=changed, is_allowed=is_allowed
        )._replace(paths=turn.paths)
        needs_cleaning = bool(run.text) and self.request.cleans_output_of(run.hook)
        # A failure that stops nothing must not sway the actors.
        is_shown = not run.failed or (run.fails_event and run.hook.on_fail == "enforce" and not run.asks)
        return self.traced("result", ending, changed=changed)._replace(
            runs=(*self.runs, run),
            earlier=(*self.earlier, run.result) if is_shown else self.earlier,
            uncleaned=(*self.uncleaned, len(self.runs)) if needs_cleaning else self.uncleaned,
            finished=self.finished + 1,
            current=self._following(),
        )

    def with_cleaned_text(self, text: str) -> "Evaluation":
        """This replaces the text of the first run that was still to be cleaned."""
        place = self.uncleaned[0]
        cleaned = self.runs[place]._replace(text=text, text_is_cut=False)
        runs = (*self.runs[:place], cleaned, *self.runs[place + 1 :])
        return self._replace(runs=runs, uncleaned=self.uncleaned[1:])

    def with_reactive_round(self, event: Event) -> "Evaluation":
        phases = self.request.hooks.phases[event.name]
        return self._replace(event=event, phases=phases, phases_begun=0, runs=(), earlier=(), is_reacting=True)

    def with_reactions(self, runs: tuple[Run, ...]) -> "Evaluation":
        """These are the reactive Hooks' runs for the next originating result."""
        return self._replace(reactions=(*self.reactions, runs), is_reacting=False)

    def traced(self, kind: Literal["when", "result"], ending: Ending, *, changed: bool = False) -> "Evaluation":
        """With a note of how the current Hook's command ended, if the caller wants a trace."""
        if not self.request.is_traced:
            return self
        step = TraceStep(kind, self.turn.hook, self.event, self._reacting_to(), self.turn, ending, changed)
        return self._replace(trace=(*self.trace, step))

    def _with_matched(self, matched: tuple[MatchedHook, ...], examined: int, undecided: int) -> "Evaluation":
        """Once it is known of every candidate whether it matches, the first Hook's turn comes."""
        if undecided or examined < len(self.candidates):
            return self._replace(matched=matched, examined=examined, undecided=undecided)
        cost = self.cost if self.is_reacting else self.cost + self._cost_of(matched)
        matched = tuple(sorted(matched, key=lambda each: each.runs_last))
        current = matched[0] if matched else None
        evaluation = self._replace(matched=matched, examined=examined, undecided=0, current=current, cost=cost)
        return evaluation._with_misses_traced() if self.request.is_traced else evaluation

    def _is_allowed(self, hook: Hook) -> bool:
        request = self.request
        is_allowable = hook.event == "tool_call" and hook.ref not in request.hooks.required_refs
        return is_allowable and hook.ref in request.allowed_refs

    def _cost_of(self, matched: tuple[MatchedHook, ...]) -> int:
        """Only a data-only session's Hooks count, and those of a file that awaits approval."""
        is_data_only = self.request.session.is_data_only
        limited = [each.hook for each in matched if is_data_only or placement(each.hook).is_unapproved]
        return sum(map(self.request.hooks.cost_of, limited))

    def _with_misses_traced(self) -> "Evaluation":
        refs = {each.hook.ref for each in self.matched}
        missed = [hook for hook in self.candidates if hook.ref not in refs]
        steps = [TraceStep("missed", hook, self.event, self._reacting_to()) for hook in missed]
        return self._replace(trace=(*self.trace, *steps))

    def _following(self) -> MatchedHook | None:
        place = self.finished + 1
        return self.matched[place] if place < len(self.matched) else None

    def _reacting_to(self) -> str | None:
        return self.verdict.runs[len(self.reactions)].hook.ref if self.verdict else None
