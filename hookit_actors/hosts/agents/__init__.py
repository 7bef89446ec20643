"""Guarding the agents that start a command for each Event. It has no Python API: `hookit setup` sets it up.

An Event passes through these parts:

- `client.py` is the command that the agent starts. With `_client/`, it hands the agent's payload to the server.
- `_server/` holds one Engine and the sessions of every agent.
- `_hosts/` has a table for each agent, by which the server reads its payloads and answers them.

`_setup/` registers the command with each agent, and checks that it is in force.
"""

__all__: list[str] = []
