"""Interpreters, compilers, package managers and formatters."""

from hookit_actors._operations.programs.description import Program

_NODE_PACKAGES = "--prefix|-C|--dir|--cwd=cd -F|--filter= --registry=url --tag= -g|--global --dry-run"
# With any other first word, these package managers run a package's program of that name, as in `pnpm rimraf dist`.
_PACKAGE_COMMANDS = (
    "audit|bin|build|cache|create|dedupe|deploy|env|fetch|import|init|link|list|login|logout|ls|outdated"
    "|pack|patch|pm|prune|publish|rebuild|remove|restart|rm|root|set|start|store|t|test|uninstall|unlink|unpublish|up"
    "|update|upgrade|version|why|workspaces"
)
_PIP = (
    "-r|--requirement=read -c|--constraint=read -e|--editable=address -t|--target=inside -i|--index-url=url"
    " --extra-index-url=url -f|--find-links=address --proxy=url --trusted-host= --python="
)
_UV = (
    "--directory=cd --project= -p|--python= -w|--with= --with-requirements=read --with-editable= --extra= --group="
    " --only-group= --no-group= --package= --env-file=read --index=url --index-url=url --default-index=url"
    " --from=address"
    " --config-file=read --cache-dir= --color="
)

PROGRAMS = {
    "python|pypy": Program(
        "read*",
        "-c=code -m=command -W= -X= -u -B -I -S -E -O -s -q",
        interprets_input=True,
        hands_over=True,
        partial=True,
    ),
    "node|nodejs|tsx|ts-node": Program(
        "read*",
        "-e|--eval=code -p|--print=code -r|--require=read --import= --loader= --env-file=read --input-type=",
        interprets_input=True,
        hands_over=True,
        partial=True,
    ),
    "perl": Program(
        "pattern read*",
        "-e|-E=code -i?= -I= -M|-m?= -F?= -x?= -C?= -d?=",
        when={"-i": "pattern edit*", "-e": "read*"},
        interprets_input=True,
    ),
    "ruby": Program(
        "read*",
        "-e=code -i?= -I= -r= -C=cd -F?= -W?=",
        when={"-i": "pattern edit*"},
        interprets_input=True,
        hands_over=True,
    ),
    "php": Program(
        "read*",
        "-r=code -d= -f=read -S= -t|--docroot=tree",
        when={"-t": "read*", "-S": "search*"},
        interprets_input=True,
        hands_over=True,
    ),
    "deno": Program("read*", partial=True),
    "deno eval": Program("code text*", "--ext="),
    "java": Program("read*", "-cp|-classpath|--class-path=", bundles=False, partial=True),
    "venv|virtualenv": Program("text*", "-p|--python= --prompt="),
    "go": Program(
        "read*",
        "-C=cd -o=write -run= -skip= -bench= -count= -timeout= -tags= -ldflags= -gcflags= -parallel= -p= -cpu= -fuzz="
        " -coverprofile=write -coverpkg= -covermode= -cpuprofile=write -memprofile=write -mod= -v -n -x -race",
        bundles=False,
        partial=True,
    ),
    "gofmt|goimports|gofumpt": Program("read*", "-w -r= -local=", when={"-w": "edit*"}, bundles=False),
    "cc|gcc|g++|c++|clang|clang++|rustc": Program("read*", "-o=write -I= -L= -D= -x=", bundles=False),
    "make": Program(
        "text*",
        "-C|--directory=cd -f|--file|--makefile=read -j|--jobs?= -I|--include-dir= -o|--old-file="
        " -W|--what-if= -n|--dry-run",
        shortens=True,
    ),
    "cargo": Program(
        "text*",
        "-p|--package= --manifest-path=read -F|--features= --target= --bin= --test= -n|--dry-run",
        partial=True,
    ),
    "mvn|mvnw": Program(
        "text*", "-f|--file=read -s|--settings= -P= -pl|--projects= -T= -D= -rf= -gs= -l=write", bundles=False
    ),
    "gradle|gradlew": Program("text*", "-p|--project-dir=cd -x|--exclude-task= --tests= -m|--dry-run", bundles=False),
    "uvicorn|gunicorn|hypercorn": Program("read*", "--ssl-keyfile|--keyfile=", partial=True),
    "pytest|py.test": Program("read*", "-k= -m= -p= -W= -o= -c=read --ignore= --deselect= --tb= -n=", partial=True),
    "npm": Program("read*", f"{_NODE_PACKAGES} -w|--workspace=", partial=True),
    "pnpm|yarn|bun": Program(
        "command*", f"{_NODE_PACKAGES} -w -r -s|--silent --reporter= -e|--eval=code -p|--print=code", partial=True
    ),
    f"pnpm|yarn|bun {_PACKAGE_COMMANDS}": Program("read*", partial=True),
    "npm|pnpm|yarn|bun add|i|install": Program("address*", partial=True),
    "pnpm run": Program("read*", partial=True),
    "yarn|bun run": Program("command*"),
    "yarn workspace": Program("text command*"),
    "npm|pnpm|yarn|bun exec|dlx|x": Program("command*", "-p|--package= -c|--call=script"),
    "npm|pnpm|yarn config|view|info|pkg": Program(),
    "pip": Program("read*", _PIP, partial=True),
    "pip install|download": Program("address*", partial=True),
    "uv": Program("read*", _UV, partial=True),
    "uv run": Program("command*"),
    "uv pip": Program("read*", _PIP, partial=True),
    "uv pip install": Program("address*", partial=True),
    "uv venv": Program(),
    "uv tool": Program(partial=True),
    "uv tool run": Program("command*"),
    "hookit|hookit_actors|hookit-actors": Program(
        "read*", "--command= --config=read --junit=write --audit=write", partial=True
    ),
    "prettier": Program("read*", "-w|--write --config=read --ignore-path= --parser=", when={"-w": "edit*"}),
    "eslint": Program("read*", "--fix -c|--config=read --ext= -f|--format= --rule=", when={"--fix": "edit*"}),
    "black|isort|rustfmt": Program(
        "edit*",
        "--check|--check-only --diff -l|--line-length= --config= --edition= --exclude= --profile= -t|--target-version=",
        when={"--check --diff": "read*"},
    ),
    "ruff": Program("read*", "--config= --select= --ignore= --exclude= --line-length= --diff", partial=True),
    "ruff check": Program("read*", "--fix", when={"--diff": "read*", "--fix": "edit*"}),
    "ruff format": Program("edit*", "--check", when={"--check --diff": "read*"}),
}
