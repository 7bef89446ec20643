"""The options that every framework adapter takes."""

import inspect
from typing import Any, Generic, TypeVar

import attrs

from hookit_actors import Context, EngineError
from hookit_actors.hosts._frameworks.evaluator import Evaluator, OnEffect
from hookit_actors.hosts._frameworks.guard import Guard
from hookit_actors.hosts._frameworks.sessions import SessionSource
from hookit_actors.hosts._tools import Tools

T = TypeVar("T")


@attrs.frozen(kw_only=True)
class AdapterOptions(Generic[T]):
    """What an adapter was given. It serves any number of runs, each with a Guard of its own."""

    host: str
    session: SessionSource[T]
    tools: Tools
    on_effect: OnEffect | None

    def __attrs_post_init__(self) -> None:
        if not callable(self.session):
            _check_session(self.session)

    async def guard(self, run_context: T, *, blocking: bool = False) -> Guard:
        session: Any = self.session(run_context) if callable(self.session) else self.session
        if inspect.iscoroutine(session) and blocking:
            session.close()
            raise EngineError("an async function cannot give the session of a synchronous run")
        if inspect.isawaitable(session):
            session = await session
        _check_session(session)
        context = Context(host=self.host)
        evaluator = Evaluator(session=session, context=context, on_effect=self.on_effect, blocking=blocking)
        return Guard(evaluator, self.tools)


def _check_session(session: object) -> None:
    if not hasattr(session, "aevaluate"):
        raise EngineError(f"an adapter needs a session, or a function that returns one; got {type(session).__name__}")
