"""The bridge to the Pi coding agent. It has no Python API: `hookit pi` sets it up.

The extension in `extension/` runs inside Pi and starts `python -m hookit_actors.hosts.pi`, which decides.
For edits in the `/hooks` panel it starts `_editor` as a second process.
"""

__all__: list[str] = []
