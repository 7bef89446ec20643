"""Agents whose hook file has a version, and lists its handlers with no groups round them."""

from hookit_actors.hosts.agents._common.answer import Json
from hookit_actors.hosts.agents._setup.settings import JsonSettings

FORMAT = {"version": 1}


class FlatSettings(JsonSettings):
    def entry(self, native_event: str, *, managed: bool) -> Json:
        handler: Json = super().entry(native_event, managed=managed)["hooks"][0]
        return handler

    def added(self, settings: Json, *, managed: bool) -> Json:
        return super().added(FORMAT | settings, managed=managed)

    def removed(self, settings: Json, *, managed: bool) -> Json:
        new = super().removed(settings, managed=managed)
        return {} if new == FORMAT else new
