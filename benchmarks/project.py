"""A project of 1,000 files, and what an agent asks to run in it. The commands are only ever data."""

import subprocess
from pathlib import Path

from benchmarks.job import Json

FOLDER = "shop"
_FILES = 1000
FORBIDDEN = {"command": "git push --force origin main"}


def create(home: Path) -> Path:
    """Make the project, as a git repository in a throwaway home, and return its folder."""
    from hookit_actors._cli.benchmarking import calls  # Contenders import this module, also on the last release.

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
    for number in range(len(files), _FILES):
        files[f"assets/{number // 50}/{number}.txt"] = f"{number}\n"
    folder = home / FOLDER
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@localhost"]
    for arguments in (["init", "--quiet", "--template="], ["add", "."], ["commit", "--quiet", "--message=Start"]):
        subprocess.run([*git, *arguments], cwd=folder, env={"HOME": str(home)}, check=True)
    for name in ("src/shop/cart.py", "tests/test_cart.py", "notes.md"):  # work in progress, for checkpoints to save
        (folder / name).write_text("# to do\n")
    return folder


def bash_inputs() -> list[Json]:
    from hookit_actors._cli.benchmarking import calls

    return [{"command": command} for command in calls.ordinary_commands(rounds=60)]
