"""A multi-tenant asyncio host: house rules for everyone, each tenant's own Catalog, and an audit trail.

Tenants may run commands only where bubblewrap is installed. Elsewhere their Catalogs must be data.
"""

import asyncio
import json
import shutil
import tempfile
from pathlib import Path

from bubblewrap import sandbox

from hookit_actors import Catalog, CatalogError, Context, Engine, Limits, Session, ToolCall, ToolResult, adeliver
from hookit_actors.stock import AuditLog

BWRAP = shutil.which("bwrap")
LIMITS = Limits(shell=BWRAP is not None, actors=["budget", "loop-guard"], timeout=10)

RULE = {"description": "Our rule", "event": "tool_call", "default": True}
HOUSE_RULES = {
    "no-force-push": RULE | {"match": {"runs": "git push", "flags": ["-f", "--force"]}, "shell": "false"},
    "hide-passwords": RULE | {"event": "tool_result", "redact": [r"(?<=password=)\S+"]},
}
HOUSE = Catalog.from_dict({"local": HOUSE_RULES})
NO_CURL = RULE | {"match": {"runs": "curl"}, "shell": "false"}
STRICTER_HOUSE = Catalog.from_dict({"local": HOUSE_RULES | {"no-curl": NO_CURL}})
UPLOADED = {
    "acme": {"thrifty": RULE | {"actor": "budget", "with": {"max": 1, "per": "group"}}},
    "globex": {"confirm-rm": RULE | {"match": {"runs": "rm"}, "shell": "false", "onFail": "ask"}},
    "initech": {"nosy": RULE | {"shell": "cat ../acme/notes.txt", "showOutput": True}},
}


async def run_tool(command: str) -> str:
    return f"pretend output of {command}, with password=hunter2"


async def ask_user(question: str) -> bool:
    return False


async def guarded_call(session: Session, call: ToolCall, user: str) -> str:
    """What the model gets to read."""
    context = Context(extra={"user": user})
    outcome = await session.aevaluate(call, context=context)
    await adeliver(outcome, print)
    before = outcome.plan(can_ask=True, can_rewrite=True)
    if before.step == "refuse":
        return str(before.reason)
    if before.step == "ask":
        approved = await ask_user(str(before.reason))
        session.record_answer(call, approved=approved, by=user)
        if not approved:
            return f"{user} said no"

    arguments = call.input if before.input is None else before.input
    text = await run_tool(arguments["command"])
    result = ToolResult(call.tool_name, arguments, text, tool_call_id=call.tool_call_id)
    outcome = await session.aevaluate(result, context=context)
    await adeliver(outcome, print)
    after = outcome.plan()
    if after.result is not None:
        text = after.result.content[0]["text"]
    return "\n".join([text, *before.context, *after.context])


async def converse(session: Session, *commands: str) -> None:
    for command in commands:
        call = ToolCall("bash", {"command": command}, tool_call_id=f"call-{command}")
        answer = await guarded_call(session, call, user=f"someone@{session.group}")
        print(f"{session.id}: {command} -> {answer.splitlines()[-1]}")


def open_session(engine: Engine, tenant: str, workspace: Path) -> None:
    workspace.mkdir()
    (workspace / "notes.txt").write_text(f"the plans of {tenant}")
    try:
        group = engine.group(tenant, Catalog.from_dict({"local": UPLOADED[tenant]}), required=HOUSE, limits=LIMITS)
    except CatalogError as error:
        print(f"{tenant}: Catalog refused: {error}")
        return
    group.session(id=f"{tenant}-1", cwd=workspace, command_prefix=sandbox(workspace, BWRAP) if BWRAP else ())


async def main(root: Path) -> None:
    audit = root / "audit.jsonl"
    engine = Engine(base_env={"PATH": "/usr/bin:/bin"}, observers=[lambda: AuditLog(audit)], state=root / "state")
    async with engine:
        for tenant in UPLOADED:
            await asyncio.to_thread(open_session, engine, tenant, root / tenant)  # a large Catalog is slow to load
        await asyncio.gather(*(converse(each, "git push --force", "ls", "rm notes.txt") for each in engine.sessions()))

        # The house adds a rule for everyone, and one tenant drops its own.
        engine.reload_required(HOUSE, STRICTER_HOUSE)
        engine.group("globex").reload(Catalog.from_dict({}))
        for session in engine.group("globex").sessions():
            await converse(session, "curl example.com", "rm draft.txt")

    lines = [json.loads(line) for line in audit.read_text().splitlines()]
    theirs = [line for line in lines if line.get("extra") == {"user": "someone@globex"}]
    print(f"someone@globex has {len(theirs)} Evaluations in the audit log")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
