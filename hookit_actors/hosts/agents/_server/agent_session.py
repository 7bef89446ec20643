"""One session of an agent, whether the server judges it or a host that embeds the agent."""

import abc
import threading

import attrs

from hookit_actors import Session, ToolCall
from hookit_actors.hosts._core.allowing import SessionAllowances
from hookit_actors.hosts.agents._common.added_directories import AddedDirectories
from hookit_actors.hosts.agents._common.blind_spots import SideChannel
from hookit_actors.hosts.agents._common.host import Host
from hookit_actors.hosts.agents._server.carryover import Carryover


@attrs.define
class AskedCall:
    parts: list[ToolCall]
    """Those that Hooks asked about."""

    id: str | None = None
    """What `hookit allow` knows it by, in case nobody was there."""


@attrs.define(kw_only=True, eq=False)
class AgentSession(abc.ABC):
    """What judging keeps of one session. Calls may come in parallel, so `lock` guards all that changes."""

    host: Host
    id: str
    """As the agent names it."""

    side_channel: SideChannel
    added_directories: AddedDirectories
    lock: threading.Lock = attrs.field(factory=threading.Lock)

    notices: list[str] = attrs.field(factory=list)
    """For the user, with the next answer."""

    carryover: Carryover = attrs.field(factory=Carryover)

    halt: str | None = None
    """Why the agent was told to stop. It is told so again at each turn's end, until the next prompt."""

    asked: dict[str, AskedCall] = attrs.field(factory=dict)
    """The calls that a person was asked about, until they have run or the agent stops."""

    failed_calls: set[str] = attrs.field(factory=set)
    """The ids of the calls whose failure has been judged, until their turn ends."""

    turns: int = 0

    def allowances(self) -> SessionAllowances | None:
        """None where `hookit allow` does not apply, since a host that embeds the agent keeps its own."""
        return None

    @abc.abstractmethod
    def current(self, cwd: str | None) -> Session:
        """Return the Engine's session for an Event in this folder. Raises HookitError if there can be none."""

    @abc.abstractmethod
    def first(self) -> Session:
        """Return the Engine's session for the folder in which the agent began. The caller holds `lock`."""
