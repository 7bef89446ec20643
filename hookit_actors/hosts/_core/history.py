"""The agents' history, which `hookit log` reads."""

from hookit_actors import Record
from hookit_actors._catalog.files import agent_directory
from hookit_actors.stock import History
from hookit_actors.stock._history.files import FILE_NAME


class AgentHistory(History):
    """Keeps the agents' Events. One with no `host` is a check of our own, such as of the diff beside Pi's result."""

    def __init__(self) -> None:
        super().__init__(agent_directory() / FILE_NAME)

    def observe(self, record: Record) -> None:
        if record.context.host is not None:
            super().observe(record)
