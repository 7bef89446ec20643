"""A small project, and what an agent asks to run in it. The commands are only ever data."""

import subprocess
from pathlib import Path

from benchmarks.job import Json

FOLDER = "shop"
FORBIDDEN = {"command": "git push --force origin main"}


def create(home: Path) -> Path:
    """Make the project, as a git repository in a throwaway home, and return its folder."""
    from hookit_actors._cli.benchmarking import calls  # Contenders import this module, also on the first release.

    files = {
        "pyproject.toml": '[project]\nname = "shop"\n',
        "Makefile": "test:\n\tpytest\n",
        "CHANGELOG.md": "# Changes\n",
        "build/test.log": "",
        "data/prices.csv": "item,cents\ntea,350\n",
        "web/package.json": '{"scripts": {"test": "vitest"}}\n',
    }
    for module in calls.MODULES:
        files[f"src/shop/{module}.py"] = "".join(
            f"def {name}(items):\n    return sum(items)\n" for name in calls.FUNCTIONS
        )
        files[f"tests/test_{module}.py"] = f"import shop.{module}\n"
        files[f"web/src/{module}.ts"] = "export {};\n"
        files[f"docs/{module}.md"] = f"# {module}\n"
    folder = home / FOLDER
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    subprocess.run(["git", "init", "--quiet", "--template=", folder], env={"HOME": str(home)}, check=True)
    return folder


def bash_inputs(*, commands_each: int = 1) -> list[Json]:
    from hookit_actors._cli.benchmarking import calls

    commands = calls.ordinary_commands(rounds=60)
    if commands_each > 1:
        commands = [command for command in commands if not command.startswith("cd ")]
    starts = range(0, len(commands), commands_each)
    return [{"command": "\n".join(commands[start : start + commands_each])} for start in starts]
