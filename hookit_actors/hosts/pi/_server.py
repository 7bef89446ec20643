"""The requests that the extension can make of the engine process."""

from collections.abc import Callable

from hookit_actors import Engine
from hookit_actors.hosts._jsonrpc import Connection, Methods, by_keywords
from hookit_actors.hosts.pi import _listing
from hookit_actors.hosts.pi._evaluations import Evaluations
from hookit_actors.hosts.pi._questions import DialogQuestions
from hookit_actors.hosts.pi._session import PiSession


def methods(engine: Engine, connection: Connection, questions: DialogQuestions) -> Methods:
    pi = PiSession(engine)
    evaluations = Evaluations(engine, pi)

    def then_send_state(change: Callable[..., object]) -> Callable[..., object]:
        def method(**arguments: object) -> object:
            result = change(**arguments)
            evaluations.hooks_changed()
            connection.notify("state", state=_listing.state(pi))
            return result

        return method

    functions: dict[str, Callable[..., object]] = {
        "load": then_send_state(pi.load),
        "restore": then_send_state(pi.restore),
        "switch": then_send_state(pi.switch),
        "defaults": then_send_state(pi.follow_defaults),
        "review": pi.review,
        "approve": pi.approve,
        "evaluate": evaluations.evaluate,
        "is_clean": evaluations.is_clean,
        "abort": evaluations.abort,
        "record_answer": evaluations.record_answer,
        "answer": questions.answer,
        "ping": lambda: None,
    }
    return {name: by_keywords(function) for name, function in functions.items()}
