"""Agents in which a project can switch off even managed hooks, unless the managed file pins one setting."""

import functools
from typing import ClassVar

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._common.settings_files import member
from hookit_actors.hosts.agents._setup.settings import JsonSettings


class PinningSettings(JsonSettings):
    pinned_keys: ClassVar[tuple[str, ...]]
    pinned_value: ClassVar[bool]

    def added(self, settings: Json, *, managed: bool) -> Json:
        new = super().added(settings, managed=managed)
        if managed and (member(settings, *self.pinned_keys) is None or self._is_pinned_by_us(settings)):
            functools.reduce(_object_at, self.pinned_keys[:-1], new)[self.pinned_keys[-1]] = self.pinned_value
            entries = new["hooks"][self._before_tool]
            ours = entries.index(self.entry(self._before_tool, managed=True))
            entries[ours]["hooks"][0]["description"] = self._mark
        return new

    def removed(self, settings: Json, *, managed: bool) -> Json:
        new = super().removed(settings, managed=managed)
        if self._is_pinned_by_us(settings) and member(new, *self.pinned_keys) is self.pinned_value:
            _delete(new, *self.pinned_keys)
        return new

    def describe(self, *, managed: bool) -> list[str]:
        lines = super().describe(managed=managed)
        return [*lines, f"{'.'.join(self.pinned_keys)}, unless the file has its own"] if managed else lines

    @property
    def _mark(self) -> str:
        """How `--remove` knows that the setting was not the administrator's own."""
        return f"`hookit setup` also set {'.'.join(self.pinned_keys)}, so that no project can switch hooks off"

    @property
    def _before_tool(self) -> str:
        return next(native for native, event in self.host.events.items() if event == "tool_call")

    def _is_pinned_by_us(self, settings: Json) -> bool:
        return self._mark in str(member(settings, "hooks", self._before_tool))


def _object_at(settings: Json, key: str) -> Json:
    inner: Json = dict(settings.get(key) or {})
    settings[key] = inner
    return inner


def _delete(settings: Json, key: str, *inner_keys: str) -> None:
    """Delete the setting, and the objects that only held it."""
    if inner_keys:
        _delete(settings[key], *inner_keys)
    if not (inner_keys and settings[key]):
        del settings[key]
