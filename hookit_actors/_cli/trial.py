"""Trying Events one at a time, for an author: the real Engine, with a look behind the Outcome."""

import math
from collections.abc import Callable, Mapping, Sequence
from queue import SimpleQueue
from typing import Any

from hookit_actors import Catalog, Engine, EngineError, EventError, Outcome, Session
from hookit_actors._actors.tickets import Step
from hookit_actors._cli.lines import EventLine
from hookit_actors._model.codec import expect
from hookit_actors._model.filters import Search
from hookit_actors._model.runs import Ending
from hookit_actors._process.jobs import JobOwner
from hookit_actors._rules.environment import Environment, inherited


def search(engine: Engine, wanted: Search) -> Ending:
    """By the Engine's workers and under their time limit. The code is 0 if found, 1 if not, and None if it ran away."""
    answer: SimpleQueue[Ending] = SimpleQueue()
    engine._core.runner.searches.run(JobOwner((0, 0), math.inf), (wanted,), lambda ending, _: answer.put(ending))
    return answer.get()


def environment(line: EventLine) -> Environment:
    """The variables that the line adds. Raises EventError."""
    try:
        return inherited(expect(line.case.get("env", {}), Mapping), "env")
    except ValueError as error:
        raise EventError(f"env: {error}") from error
    except EngineError as error:
        raise EventError(str(error)) from error


class Trial:
    """Close its `engine` when done."""

    def __init__(
        self, catalog: Catalog, enabled: Sequence[str] | None, cwd: str, actors: Mapping[str, Callable[[], Any]]
    ) -> None:
        self.catalog, self._enabled, self._cwd = catalog, enabled, cwd
        self.hooks = catalog.enabled_hooks(enabled)
        self.engine = Engine(actors=actors)
        self._sessions: dict[str | None, Session] = {}
        self.engine.session(catalog).close()  # so that an unknown actor is an error before any line is read

    def evaluate(self, line: EventLine, trace: list[Step] | None = None) -> Outcome:
        """With a `trace`, what the stages did is added to it."""
        env = environment(line)
        if line.session not in self._sessions:
            session = self.engine.session(self.catalog, cwd=self._cwd, enabled=self._enabled, id=line.session)
            self._sessions[line.session] = session
        session = self._sessions[line.session]
        session._seat.env, session._seat.trace = env, trace
        return session.evaluate(line.event, context=line.context)

    def forget(self, *sessions: str | None) -> None:
        """Their next Events start afresh."""
        for name in self._sessions.keys() & set(sessions):
            self._sessions.pop(name).close()
