"""How a run that never begins tells its caller."""

from hookit_actors import HookitError


class PromptBlockedError(HookitError):
    """A `user_prompt` Hook failed, so the model was not asked. The message is the reason, for the user to read."""
