"""What code in another language plainly does, when an interpreter gets it as an option or as its input.

No language is parsed. Well-known calls are found by name, and their arguments count as far as they are literal.
"""

import re
import shlex
from collections.abc import Iterator

from hookit_actors._operations.arguments import Use
from hookit_actors._operations.operation import UNKNOWN
from hookit_actors._operations.shell import Value, literal

_SHELL_CALL = re.compile(
    r"""\b(?:do shell script|system|execSync|shell_exec|passthru|[pP]open|getoutput|subprocess\.\w{1,12}"""
    r"""|child_process['"]?\)?\.exec|(?<!\.)exec(?=\())[( ] ?(?:"([^"\\]*)"|'([^'\\]*)'|`([^`\\]*)`)(?= ?[,;)]|$)"""
)
_PROGRAM_CALL = re.compile(
    r"\bsubprocess\.\w{1,12}\(\[([^\[\]]*)\]"
    r"|\b(?:spawn|execFile)(?:Sync)?\(([^\[\](),]{1,200}),\s*\[([^\[\]]*)\]"
    r"""|\bsystem\((['"][\w/.-]{1,200}['"],[^()]*)\)"""
)
_BACKTICKS = re.compile(r"`([^`\\\n]+)`|(?:%x|\bqx)[({]([^(){}\n]+)[)}]")
_RUN_BACKTICKS = ("ruby", "perl", "php")
_LIST_ITEM = re.compile(r"""'([^'\\]*)'|"([^"\\]*)"|[^\s,]+""")

# The roles of each function's first arguments. A name that other things have too, such as `remove`, has its module.
_FUNCTIONS_BY_ROLES = {
    ("open",): "open fopen openSync",
    ("read",): "readFile readFileSync createReadStream readTextFile readTextFileSync file_get_contents readfile"
    " dotenv_values File.read File.readlines IO.read Bun.file",
    ("write",): "writeFile writeFileSync createWriteStream writeTextFile writeTextFileSync file_put_contents"
    " File.write IO.write Bun.write",
    ("amend",): "appendFile appendFileSync",
    ("delete",): "unlink unlinkSync rmdir rmdirSync rmSync rmtree rm_rf rm_r rm_f os.remove fs.rm File.delete",
    ("move", "write"): "os.rename os.replace shutil.move fs.rename renameSync File.rename",
    ("read", "write"): "copyfile copyFile copyFileSync shutil.copy shutil.copy2",
}
_FUNCTIONS = {name: roles for roles, names in _FUNCTIONS_BY_ROLES.items() for name in names.split()}
_PATH_METHODS = {"read_text": "read", "read_bytes": "read", "write_text": "write", "write_bytes": "write"}
_PATH_METHODS |= {"unlink": "delete", "open": "open"}

_STRING = r"""(?:'[^'\n]{0,500}'|"[^"\n]{0,500}"|`[^`\n]{0,500}`)"""
_PLAIN = r"""[^'"`(),;\n]"""
_PARENTHESES = rf"\((?:{_STRING}|{_PLAIN}|,|\((?:{_STRING}|{_PLAIN}|,){{0,200}}+\)){{0,200}}+\)"
_EXPRESSION = rf"(?:{_STRING}|{_PARENTHESES}|{_PLAIN}){{1,200}}+"
# This and _STEP are slow to compile, so that is left until a call has code.
_ARGUMENTS = rf"({_EXPRESSION})?(?:,({_EXPRESSION}))?(?:,({_EXPRESSION}))?"
_ASSIGNMENT = (
    rf"(?<![^;\n])[ \t]*+(?:(?:const|let|var|my) )?(?P<variable>\$?\w{{1,50}}+) ?=(?![=~>])(?=(?P<value>{_EXPRESSION}))"
)
_PATH_OBJECT = rf"(?<![\w.])(?:(?:pathlib\.)?Path{_PARENTHESES}|\w{{1,50}}+)"
_METHOD_CALL = rf"(?P<path>{_PATH_OBJECT})\.(?P<method>{'|'.join(_PATH_METHODS)})\("
_FUNCTION_CALL = rf"\b(?P<function>{'|'.join(map(re.escape, _FUNCTIONS))})(?:\(| (?=['\"]))"
_STEP = f"{_ASSIGNMENT}|{_METHOD_CALL}|{_FUNCTION_CALL}"
_AWK_REDIRECTION = re.compile(r'\b(getline|printf?)\b(?:"[^"\n]{0,200}+"|[^;{}<>"\n]){0,80}+(?:<|>>?) ?"([^"\n]+)"')
_TOKEN = re.compile(rf"[rf]?(?P<string>{_STRING})|(?P<name>\$?[\w.]+)|(?P<joiner>[,/])|(?P<other>[^\s()+.])")
_JOINING_NAMES = re.compile(r"(?:[\w.]*\.)?(?:Path|join|resolve|expanduser|expand_path|abspath|str)")
_HOME_NAMES = re.compile(r"(?:[\w.]*\.)?(?:home|homedir|HOME)")
_INTERPOLATION = re.compile(r"[$#]?\{[^}]*\}|\$\w+")
_MODE = re.compile(r"""\s*(?:mode ?= ?)?['"]([rwaxbt+]{1,3}|\+?(?:<|>>?))['"]\s*""")
_PERL_MODE = re.compile(r"(\+?(?:<|>>?))\s*(.*)")
_LONGEST_PATH = 4096  # no program could open a longer one


def scripts_in_code(program: str, code: Value) -> list[Value]:
    """Return the literal commands that the code runs, as in `os.system("…")`."""
    scripts = ["".join(quoted) for quoted in _SHELL_CALL.findall(code.marked)]
    if program in _RUN_BACKTICKS:
        scripts += ["".join(quoted) for quoted in _BACKTICKS.findall(code.marked)]
    for lists in _PROGRAM_CALL.findall(code.marked):
        scripts.append(shlex.join("".join(quoted) or UNKNOWN for quoted in _LIST_ITEM.findall(",".join(lists))))
    return [literal(script) for script in scripts]


def paths_in_code(program: str, code: Value, home: str) -> list[Use]:
    """Return the paths that the code reads, writes and deletes, as in `open("…", "w")`, each with its role."""
    if program.endswith("awk"):
        redirections = _AWK_REDIRECTION.findall(code.marked)
        found = [("read" if statement == "getline" else "write", path) for statement, path in redirections]
    else:
        found = list(_PathFinder(code.marked, home).roles_and_paths())
    return [Use(role, literal(path), option="code") for role, path in found if _says_something(path)]


def _says_something(path: str) -> bool:
    return path == "/" or bool(path.strip(f"{UNKNOWN}/"))


class _PathFinder:
    def __init__(self, code: str, home: str) -> None:
        self._code = code
        self._home = home
        self._variables: dict[str, str] = {}

    def roles_and_paths(self) -> Iterator[tuple[str, str]]:
        for step in re.finditer(_STEP, self._code):
            if step["variable"]:
                self._variables[step["variable"]] = self._path(step["value"])
            elif step["method"] and _says_something(self._path(step["path"])):
                yield from self._call((_PATH_METHODS[step["method"]],), [step["path"], *self._arguments(step.end())])
            elif roles := _FUNCTIONS.get(step["function"] or step["method"]):  # `os` is no path in `os.unlink(…)`
                yield from self._call(roles, self._arguments(step.end()))

    def _call(self, roles: tuple[str, ...], arguments: list[str]) -> Iterator[tuple[str, str]]:
        if roles == ("open",):
            yield from self._opened(arguments)
        else:
            yield from zip(roles, map(self._path, arguments), strict=False)

    def _arguments(self, start: int) -> list[str]:
        found = re.compile(_ARGUMENTS).match(self._code, start)
        return [argument for argument in found.groups() if argument] if found else []

    def _opened(self, arguments: list[str]) -> Iterator[tuple[str, str]]:
        """Read `open(path, mode)`, and Perl's `open(handle, mode, path)` and `open(handle, ">path")`."""
        paths = list(map(self._path, arguments))
        if len(paths) > 1 and (perl := _PERL_MODE.fullmatch(paths[1])):
            mode, path = perl[1], perl[2] or "".join(paths[2:])
        elif len(paths) > 1 and arguments[0].strip().isupper() and arguments[0].strip() not in self._variables:
            mode, path = "r", "" if _MODE.fullmatch(arguments[1]) else paths[1]
        else:
            given = _MODE.fullmatch(arguments[1]) if len(arguments) > 1 else None
            mode, path = given[1] if given else "r", "".join(paths[:1])
        if "a" in mode or ">>" in mode:
            yield "amend", path
        elif any(letter in mode for letter in "wx>"):
            yield "write", path
        else:
            yield ("edit" if "+" in mode else "read"), path

    def _path(self, expression: str) -> str:
        """Return the path that literals, joins and the home make up, with UNKNOWN for all else."""
        path = ""
        for token in _TOKEN.finditer(expression):
            name = token["name"]
            if token["string"]:
                path += _INTERPOLATION.sub(UNKNOWN, token["string"][1:-1])
            elif token["joiner"]:
                path += "/"
            elif token["other"]:
                return UNKNOWN
            elif _HOME_NAMES.fullmatch(name):
                path += self._home
            elif not _JOINING_NAMES.fullmatch(name):
                path += self._variables.get(name, UNKNOWN)
        if len(path) > _LONGEST_PATH:
            return UNKNOWN
        return self._home + path[1:] if path.partition("/")[0] == "~" else path
