"""A multi-tenant asyncio host: house rules for everyone, each tenant's own Catalog, and an audit trail."""

import asyncio
import tempfile
from pathlib import Path

from hookit_actors import Catalog, CatalogError, Engine, Limits, Session, ToolCall, ToolResult, adeliver
from hookit_actors.stock import AuditLog

HOUSE = Catalog.load(Path(__file__).with_name("hookit.json"))
LIMITS = Limits(shell=False, actors=["budget", "loop-guard"], timeout=10)

RULE = {"description": "Our own rule", "event": "tool_call", "default": True}
UPLOADED = {
    "acme": {"local": {"thrifty": RULE | {"actor": "budget", "with": {"max": 1}}}},
    "globex": {"local": {"no-rm": RULE | {"filter": {"command": "^rm "}, "shell": "false"}}},
    "initech": {"local": {"nosy": RULE | {"shell": "cat ~/.ssh/*"}}},
}


async def run_tool(command: str) -> str:
    return f"pretend output of {command}"


async def guarded_call(session: Session, command: str) -> str:
    """What the model gets to read."""
    arguments = {"command": command}
    outcome = await session.aevaluate(ToolCall("bash", arguments))
    await adeliver(outcome, lambda effect: print(f"{session.id}: Effect {effect.type}"))
    if not outcome.passed:
        return str(outcome.native.reason)

    result = await run_tool(command)
    outcome = await session.aevaluate(ToolResult("bash", arguments, result))
    await adeliver(outcome, lambda effect: print(f"{session.id}: Effect {effect.type}"))
    return result if outcome.passed else str(outcome.native.reason)


async def conversation(engine: Engine, tenant: str, workspace: Path) -> None:
    try:
        catalog = Catalog.from_dict(UPLOADED[tenant])
        session = engine.session(catalog, id=f"{tenant}-1", group=tenant, cwd=workspace, required=HOUSE, limits=LIMITS)
    except CatalogError as error:
        print(f"{tenant}: Catalog refused: {error}")
        return
    with session:
        for command in ("ls", "rm notes.txt", "git push --force"):
            answer = await guarded_call(session, command)
            print(f"{session.id}: {command} -> {answer.splitlines()[-1]}")


async def main(workspace: Path) -> None:
    audit = workspace / "audit.jsonl"
    async with Engine(base_env={"PATH": "/usr/bin:/bin"}, observers=[lambda: AuditLog(audit)]) as engine:
        await asyncio.gather(*(conversation(engine, tenant, workspace) for tenant in UPLOADED))
    print(f"{len(audit.read_text().splitlines())} Evaluations are in the audit log")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
