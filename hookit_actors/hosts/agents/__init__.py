"""Guarding the agents that start a command for each Event. It has no Python API: `hookit setup` sets it up.

Each agent has one folder, and one line in `_table.py`. No other part knows any agent by name:

- `client.py` is the command that an agent starts. With `_client/`, it hands the agent's payload to the server.
- `_server/` holds one Engine and the sessions of every agent that shares its view of the machine.
- `_setup/` registers the command with an agent, and checks that it is in force.
- `_transcripts/` finds and reads past sessions, for `hookit backtest`.
- `_common/` has the types that an agent's folder fills in.

The client imports this file for every Event, so it must import nothing.
"""

__all__: list[str] = []
