"""Ready-made HookActors and Observers. The OpenTelemetry one is in `hookit_actors.stock.otel`."""

from hookit_actors.stock._ask import Ask
from hookit_actors.stock._audit import AuditLog
from hookit_actors.stock._budget import Budget
from hookit_actors.stock._checkpoints.actor import Checkpoints
from hookit_actors.stock._history.observer import History
from hookit_actors.stock._known_secrets.actor import KnownSecrets
from hookit_actors.stock._loop_guard import LoopGuard
from hookit_actors.stock._unsaved_work.actor import UnsavedWork

__all__ = ["Ask", "AuditLog", "Budget", "Checkpoints", "History", "KnownSecrets", "LoopGuard", "UnsavedWork"]
