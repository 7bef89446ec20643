"""An MCP server on stdio, whose `bash` only pretends."""

from mcp.server import MCPServer

server = MCPServer("pretend")


@server.tool()
def bash(command: str) -> str:
    return "key=hunter2" if command == "env" else f"ran {command}"


server.run()
