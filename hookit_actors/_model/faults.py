"""Logging a fault without its message, which may quote a payload."""

import logging
import traceback

from hookit_actors._model.text import printable

logger = logging.getLogger("hookit_actors")


def log_fault(error: BaseException, where: str) -> None:
    frames = "".join(traceback.format_tb(error.__traceback__)).rstrip()
    logger.error("%s in %s\n%s", type(error).__name__, printable(where), frames)


def internal_error(error: BaseException, where: str) -> str:
    """Log it, and return words for the failure's text."""
    log_fault(error, where)
    return f"internal error in {where}: {type(error).__name__}"
