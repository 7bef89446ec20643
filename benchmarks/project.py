"""A small project, and what an agent asks to run in it. The commands are only ever data."""

import subprocess
from pathlib import Path

from benchmarks.job import Json

FOLDER = "shop"
FORBIDDEN = {"command": "git push --force origin main"}

MODULES = ("cart", "orders", "prices", "stock", "users", "invoices", "shipping", "search")
FUNCTIONS = ("total", "discount", "refund", "reserve", "lookup", "validate", "to_json", "currency", "retry", "paginate")
_COMMANDS = (
    "git status --short",
    "git diff -- {source}",
    "git diff --stat HEAD~{small} | tail -{number}",
    "git log --oneline -{number} -- {source} {test}",
    "git show HEAD:{source} | head -{number}",
    "git blame -L {small},{number} {source}",
    'git add {source} {test} && git commit -m "Round the {name} once, in {module}"',
    "git checkout -b fix/{module}-{name}-{number}",
    "git commit -m \"$(cat <<'EOF'\nCheck the {name} in {module}\n\nIt was off by {number} on an empty cart.\nEOF\n)\"",
    "python -m pytest {test} -x -q",
    "python -m pytest {test}::test_{name} -vv 2>&1 | tail -{number}",
    "PYTHONPATH=src timeout {number} pytest -k '{name} and not slow' tests/",
    "ruff check --fix {source} && ruff format {source} {test}",
    "mypy {source} 2>&1 | grep -v '^Found' | head -{number}",
    "cd web && npm test -- --run src/{module}.test.ts",
    "cd web && npx tsc --noEmit 2>&1 | head -{number}",
    "make test 2>&1 | tee build/{module}.log | tail -{small}",
    'grep -rn "def {name}" src/ --include="*.py"',
    "grep -n -A{small} '{name}' {source} {test}",
    "rg -l '{name}\\(' src tests | sort | head -{number}",
    "cat {source}",
    "cat pyproject.toml {source} | head -{number}",
    "sed -n '{small},{number}p' {source}",
    "sed -i 's/{name}/{name}_cents/g' {source} {test}",
    "tail -n {number} {test}",
    "ls -la src/shop tests docs/{module}.md",
    "wc -l src/shop/*.py | sort -rn | head -{small}",
    "find . -name '*{module}*' -not -path './.git/*' | head -{number}",
    "find tests -name '*.py' | xargs grep -c {name}",
    "jq '.scripts' web/package.json && cat web/src/{module}.ts",
    "awk -F, 'NR > {small} {{ sum += $2 }} END {{ print sum }}' data/prices.csv",
    "diff -u {source} build/{module}.py || true",
    "mkdir -p build/{name} && cp {source} build/{name}/",
    "mv docs/{module}.md docs/{module}-{name}.md",
    "rm -f build/{module}-{number}.log",
    'for file in {source} {test}; do echo "== $file"; head -{small} "$file"; done',
    "python -c 'from shop.{module} import {name}; print({name}({number}))'",
    "echo '- The {name} of {module} is now rounded' >> CHANGELOG.md",
    "cat > tests/test_{module}_{name}.py <<'EOF'\nfrom shop.{module} import {name}\n\n\n"
    "def test_{name}_of_nothing():\n    assert {name}([]) == 0\n\n\n"
    "def test_{name}_of_one():\n    assert {name}([{number}]) == {number}\nEOF",
    "python - <<'EOF'\nimport csv\n\nwith open('data/prices.csv') as file:\n"
    "    rows = list(csv.reader(file))\nprint(len(rows), rows[:{small}])\nEOF",
)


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
