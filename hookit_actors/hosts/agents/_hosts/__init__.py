"""A table for each agent: its Events, its tools, and what it can do."""

from hookit_actors.hosts.agents._hosts import claude, codex, copilot, gemini, opencode
from hookit_actors.hosts.agents._hosts.host import Host

HOSTS: dict[str, Host] = {
    host.name: host for host in (claude.HOST, codex.HOST, gemini.HOST, copilot.HOST, opencode.HOST)
}
