"""A host of the real SDK in its isolated mode: `program.py OPTIONS`, as JSON. It prints what it saw, as JSON."""

import asyncio
import json
import os
import sys

from claude_agent_sdk import (
    ClaudeAgentOptions,
    ClaudeSDKClient,
    PermissionResultAllow,
    PermissionResultDeny,
    create_sdk_mcp_server,
    query,
    tool,
)

from hookit_actors import Catalog, Engine, Observer
from hookit_actors.hosts.claude_agent_sdk import hooks_for

given = json.loads(sys.argv[1])
seen = {"events": [], "causes": [], "questions": [], "answers": []}


class Notes(Observer):
    def observe(self, record):
        seen["events"].append(record.event.name)
        seen["causes"] += [result.cause for result in record.outcome.results if result.cause]

    def answered(self, answer):
        seen["answers"].append([answer.call.input["command"], answer.approved])


async def person(_tool_name, tool_input, context):
    seen["questions"].append(context.decision_reason)
    return PermissionResultAllow() if "yes" in tool_input["command"] else PermissionResultDeny(message="No.")


@tool("lookup", "Looks something up", {"text": str})
async def lookup(_arguments):
    return {"content": [{"type": "text", "text": "found s3cret"}]}


async def interrupt_the_hook(options):
    async with ClaudeSDKClient(options) as client:
        await client.query("Go.")
        while not os.path.exists("started"):
            await asyncio.sleep(0.02)
        await client.interrupt()
        async for _ in client.receive_response():
            pass
        while not seen["causes"]:
            await asyncio.sleep(0.02)


async def main():
    async with Engine(observers=[Notes]) as engine:
        session = engine.session(Catalog.from_dict(given["catalog"]))
        options = ClaudeAgentOptions(
            hooks=hooks_for(session) if given.get("guarded", True) else None,
            setting_sources=[],
            model="opus",
            continue_conversation=given.get("resume", False),
            permission_mode="default",
            allowed_tools=["Bash", "Read", "Write", "mcp__own__lookup"],
            mcp_servers={"own": create_sdk_mcp_server("own", tools=[lookup])},
            can_use_tool=person if given.get("person") else None,
        )
        if given.get("interrupt"):
            await interrupt_the_hook(options)
        elif "prompts" in given:
            async with ClaudeSDKClient(options) as client:
                for prompt in given["prompts"]:
                    await client.query(prompt)
                    async for _ in client.receive_response():
                        pass
        else:
            async for _ in query(prompt="Go.", options=options):
                pass
    print(json.dumps(seen))


asyncio.run(main())
