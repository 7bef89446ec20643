"""`hookit import`."""

import json
from pathlib import Path

import click

from hookit_actors import CatalogError
from hookit_actors._catalog.drafts import DRAFTS_DIRECTORY
from hookit_actors._catalog.files import is_missing, read_regular_file, write_text
from hookit_actors._cli import candidates, options
from hookit_actors._cli.importing.settings import Import
from hookit_actors._cli.terminal import complain, counted, say, say_entries
from hookit_actors._model.text import printable

_DRAFT = "claude"


@click.command("import")
@click.argument("file", required=False, shell_complete=candidates.files)
@options.cwd_option
def import_(file: str | None, cwd: str) -> None:
    """Draft Hooks from Claude Code's hooks and rules.

    Reads the command hooks and the deny and ask rules of FILE, by default the project's .claude/settings.json, and
    writes the draft "claude" for `hookit adopt`. It runs nothing, changes no settings, and lists what it leaves out.

    \b
    Examples:
      hookit import && hookit adopt claude
      hookit import ~/.claude/settings.json && hookit adopt claude --global
    """
    source = Path(file) if file else Path(cwd, ".claude/settings.json")
    imported = Import(source, project=Path(cwd))
    if imported.entries:
        draft = Path(cwd, DRAFTS_DIRECTORY, f"{_DRAFT}.json")
        _write_draft(draft, json.dumps({"local": imported.entries}, indent=2, ensure_ascii=False) + "\n")
        say(f"Wrote {counted(len(imported.entries), 'Hook')} to the draft {draft}")
        say()
        say_entries([(True, name, entry["description"], "") for name, entry in imported.entries.items()])
        say()
    if imported.left_out:
        say("Not carried over:")
        for line in imported.left_out:
            say(f"  {line}")
        say()
    if not file and not is_missing(local := source.with_name("settings.local.json")):
        complain("notice", f"{local} was not read. Name it to import it.")
    if not imported.entries:
        raise CatalogError(f"{printable(source)}: has no command hook, and no deny or ask rule, to carry over")
    say(f"Nothing is in force until you run `hookit adopt {_DRAFT}`.")


def _write_draft(path: Path, text: str) -> None:
    if path.is_symlink() or not (is_missing(path) or read_regular_file(path) == text):
        raise CatalogError(f"{printable(path)}: holds another draft, and is left as it is. Adopt or delete it first.")
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, text)
