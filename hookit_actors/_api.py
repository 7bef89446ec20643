"""The public names. `hookit_actors` offers them, and imports this module when the first is used."""

from hookit_actors._catalog.catalog import Catalog
from hookit_actors._catalog.project import ProjectFile
from hookit_actors._engine.admission import Limits
from hookit_actors._engine.delivery import DeliveryFailure, adeliver, deliver
from hookit_actors._engine.engine import Engine
from hookit_actors._engine.groups import Group
from hookit_actors._engine.pending import Pending
from hookit_actors._engine.session import Session
from hookit_actors._engine.stats import Stats
from hookit_actors._model.actions import Action, Compact, EmitCustomEvent, Interrupt, Message, Shutdown
from hookit_actors._model.context import Context
from hookit_actors._model.entries import Hook, Preset
from hookit_actors._model.events import (
    AgentEnd,
    AgentSettled,
    AgentWaiting,
    Event,
    HookResultEvent,
    SessionBeforeCompact,
    SessionBeforeFork,
    SessionBeforeSwitch,
    SessionEnd,
    SessionStart,
    ToolCall,
    ToolResult,
    TurnEnd,
    UserPrompt,
)
from hookit_actors._model.extensions import Answer, Decision, HookActor, Invocation, Observer, Record
from hookit_actors._model.outcomes import (
    ActionRow,
    AddContext,
    Effect,
    EvaluationReport,
    EventOutcome,
    HookResult,
    HookRow,
    Origin,
    Outcome,
    Patch,
    Plan,
    Present,
    RequestAction,
    RequestCorrectiveTurn,
)
from hookit_actors._operations.operation import Operation
from hookit_actors.errors import CatalogError, EngineError, EventError, HookitError

__all__ = [
    "Action",
    "ActionRow",
    "AddContext",
    "AgentEnd",
    "AgentSettled",
    "AgentWaiting",
    "Answer",
    "Catalog",
    "CatalogError",
    "Compact",
    "Context",
    "Decision",
    "DeliveryFailure",
    "Effect",
    "EmitCustomEvent",
    "Engine",
    "EngineError",
    "EvaluationReport",
    "Event",
    "EventError",
    "EventOutcome",
    "Group",
    "Hook",
    "HookActor",
    "HookResult",
    "HookResultEvent",
    "HookRow",
    "HookitError",
    "Interrupt",
    "Invocation",
    "Limits",
    "Message",
    "Observer",
    "Operation",
    "Origin",
    "Outcome",
    "Patch",
    "Pending",
    "Plan",
    "Present",
    "Preset",
    "ProjectFile",
    "Record",
    "RequestAction",
    "RequestCorrectiveTurn",
    "Session",
    "SessionBeforeCompact",
    "SessionBeforeFork",
    "SessionBeforeSwitch",
    "SessionEnd",
    "SessionStart",
    "Shutdown",
    "Stats",
    "ToolCall",
    "ToolResult",
    "TurnEnd",
    "UserPrompt",
    "adeliver",
    "deliver",
]
