"""What the model and the user read about Hook Results.

The first line of a text names a Hook and says why it failed, since some agents show no more than that.
"""

from collections.abc import Iterable, Iterator

from hookit_actors._model.entries import BUILT_IN, is_starter
from hookit_actors._model.jsonvalue import JsonObject, json_chunks
from hookit_actors._model.kinds import KINDS
from hookit_actors._model.runs import Run

OUTPUT_CHARACTERS = 2000  # of a failing shell's output
CONTEXT_CHARACTERS = 10_000
WITHHELD = "[withheld, since it could not be redacted]"
_INPUT_BYTES = 50_000
_MEANINGS = {126: "a command could not be executed", 127: "a command was not found"}


def failures(event: str, runs: Iterable[Run]) -> str:
    return "\n".join(_listed(KINDS[event].lead, runs))


def warning(run: Run) -> str:
    first_line, *output = _listed("Warning from", [run])
    return "\n".join([first_line, "Nothing was stopped.", *output])


def question(runs: Iterable[Run], new_input: JsonObject | None) -> str:
    lines = list(_listed("Approval is needed for", runs))
    if new_input is not None:
        lines.append(f"Policy has changed its input to: {_shown(new_input)}")
    return "\n".join(lines)


def changed_input(refs: Iterable[str], new_input: JsonObject) -> str:
    return f"This tool call was changed by policy ({', '.join(refs)}). Its input must be: {_shown(new_input)}"


def changed_result(refs: Iterable[str]) -> str:
    return f"The tool's result was changed by policy ({', '.join(refs)})."


def context(run: Run) -> str:
    if len(run.text) <= CONTEXT_CHARACTERS:
        return run.text
    return f"{run.text[:CONTEXT_CHARACTERS]}\n[cut at {CONTEXT_CHARACTERS:,} characters]"


def _listed(lead: str, runs: Iterable[Run]) -> Iterator[str]:
    for position, run in enumerate(runs):
        start = f"{'-' if position else lead} {run.hook.ref}"
        why = _why(run)
        yield f"{start}: {why}" if why else start
        if run.text:
            yield run.text[-OUTPUT_CHARACTERS:].removesuffix("\n")


def _why(run: Run) -> str:
    """The Hook's description, and how it ended. A Hook that ran no command has no exit code to show."""
    if is_starter(run.hook) and run.result.code is None and run.ending.detail:
        return run.ending.detail  # Its description says what it has found, and it has found nothing.
    ran_command = run.hook.shell not in (None, *BUILT_IN)
    detail = run.ending.detail or (_exit(run.ending.code) if ran_command else "")
    return f"{run.hook.description} ({detail})".lstrip() if detail else run.hook.description


def _exit(code: int | None) -> str:
    if code in _MEANINGS:
        return f"exit code {code}: {_MEANINGS[code]}"
    return f"exit code {code}"


def _shown(value: JsonObject) -> str:
    """As JSON. Writing a huge input out in full would hold up the Aggregator, and no model could read it."""
    written = b""
    for chunk in json_chunks(value):
        written += chunk
        if len(written) > _INPUT_BYTES:
            return written[:_INPUT_BYTES].decode(errors="ignore") + "… [cut]"
    return written.decode()
