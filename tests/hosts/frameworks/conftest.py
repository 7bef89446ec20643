import pytest

from tests.hosts.frameworks.conversations import CONVERSATIONS
from tests.hosts.frameworks.hosts import LangChain, OpenAIAgents, PydanticAI
from tests.hosts.frameworks.kit import Witness
from tests.hosts.frameworks.offline import OFFLINE


@pytest.fixture(autouse=True)
def offline(monkeypatch):
    for name, value in OFFLINE.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def witness(session_of):
    return lambda **entries: Witness(session_of(**entries))


@pytest.fixture(params=[PydanticAI, LangChain, OpenAIAgents])
def host(request):
    return request.param


@pytest.fixture
def play(host, witness):
    """An agent with a `bash` tool, and the witness of its session."""

    def play(script, tools=(), options=None, **entries):
        seen = witness(**entries)
        return host(seen, script, [seen.bash, *tools], **{"on_effect": seen.on_effect, **(options or {})}), seen

    return play


@pytest.fixture
def converse(host, witness):
    """A conversation with an agent that has a `bash` tool, and the witness of its session."""

    def converse(script, tools=(), **entries):
        seen = witness(**entries)
        return CONVERSATIONS[host](seen, script, [seen.bash, *tools]), seen

    return converse
