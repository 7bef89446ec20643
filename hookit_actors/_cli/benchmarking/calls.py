"""What an agent ordinarily does in a small project. The calls are only ever data, and none is run."""

import random

from hookit_actors import Event, ToolCall, ToolResult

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

_RESULT_TEXT = "".join(
    f"def {name}(items):\n    return sum(item.cents for item in items)\n\n" for name in FUNCTIONS * 3
)


def ordinary_commands(*, rounds: int) -> list[str]:
    """The same in every run. Names and numbers vary, so that a cache of whole commands helps as little as in life."""
    chance = random.Random(0)
    commands = []
    for _ in range(rounds):
        for template in chance.sample(_COMMANDS, len(_COMMANDS)):
            module = chance.choice(MODULES)
            command = template.format(
                module=module,
                source=f"src/shop/{module}.py",
                test=f"tests/test_{module}.py",
                name=chance.choice(FUNCTIONS),
                small=chance.randint(1, 9),
                number=chance.randint(10, 200),
            )
            commands.append(command)
    return commands


def ordinary_events(*, with_results: bool) -> list[Event]:
    """Shell commands, reads, edits and writes, in a fixed order. A result follows its call."""
    calls = [ToolCall("bash", {"command": command}) for command in ordinary_commands(rounds=2)]
    for module in MODULES:
        source = f"src/shop/{module}.py"
        test = f"tests/test_{module}.py"
        calls += [ToolCall("read", {"path": path}) for path in (source, test, f"docs/{module}.md")]
        calls.append(ToolCall("edit", {"path": source, "edits": [{"oldText": "sum(", "newText": "math.fsum("}]}))
        calls.append(ToolCall("write", {"path": test, "content": _RESULT_TEXT}))
    random.Random(0).shuffle(calls)
    if not with_results:
        return list(calls)
    return [event for call in calls for event in (call, ToolResult(call.tool_name, call.input, _RESULT_TEXT))]
