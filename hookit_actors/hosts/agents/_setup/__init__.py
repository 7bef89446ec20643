"""Registering the client with each agent, and finding out whether it is in force."""

from hookit_actors.hosts.agents._setup.claude import Claude
from hookit_actors.hosts.agents._setup.codex import Codex
from hookit_actors.hosts.agents._setup.copilot import Copilot
from hookit_actors.hosts.agents._setup.gemini import Gemini
from hookit_actors.hosts.agents._setup.opencode import OpenCode
from hookit_actors.hosts.agents._setup.pi import Pi
from hookit_actors.hosts.agents._setup.registration import Registration

REGISTRATIONS: dict[str, Registration] = {
    registration.name: registration for registration in (Claude(), Codex(), Gemini(), Copilot(), OpenCode(), Pi())
}
