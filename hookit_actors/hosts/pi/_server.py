"""The requests that the extension can make of the engine process."""

from hookit_actors import Engine
from hookit_actors.hosts.pi import _listing
from hookit_actors.hosts.pi._evaluations import Evaluations
from hookit_actors.hosts.pi._questions import DialogQuestions
from hookit_actors.hosts.pi._requests import ExtensionPipes, Method
from hookit_actors.hosts.pi._session import PiSession


def methods(engine: Engine, connection: ExtensionPipes, questions: DialogQuestions) -> dict[str, Method]:
    pi = PiSession(engine)
    evaluations = Evaluations(engine, pi)

    def then_send_state(change: Method) -> Method:
        def method(**arguments: object) -> object:
            result = change(**arguments)
            evaluations.hooks_changed()
            connection.send(type="state", state=_listing.state(pi))
            return result

        return method

    return {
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
