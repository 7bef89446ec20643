"""Claude Code's permission rules and matchers, as the `filter` and `match` of a Hook."""

import os
import re
from typing import Any

from hookit_actors._model import claude_names as names

Fields = dict[str, Any]

_RULE = re.compile(r"([\w*-]+)(?:\((.*)\))?", re.DOTALL)
_NAMES_ONLY = re.compile(r"[\w|, -]+")
_PLAIN_WORD = re.compile(r"[\w./@][\w./@:=+-]*")
_SHELL_SYNTAX = re.compile(r"[|;<>$`]|&&|(?<!\S)~|^\w+=")
_REGEX_SYNTAX = re.compile(r"[\\^$.*+?()[\]{}|]")
_ACCESS = dict.fromkeys(("Read", "Grep", "Glob"), "reads") | dict.fromkeys(("Edit", "MultiEdit", "Write"), "writes")
_MCP = "mcp__"


class CannotImport(Exception):
    """Its message says why a hook or a rule is left out."""


def selected(matcher: str, known: list[str]) -> list[str]:
    """Those of these names that a matcher selects. It is a list of names, or else a regular expression."""
    if _NAMES_ONLY.fullmatch(matcher):
        return [name for name in known if name in _listed(matcher)]
    try:
        return [name for name in known if re.search(matcher, name)]
    except re.error as error:
        raise CannotImport(f"its matcher is no regular expression ({error})") from None


def tool_patterns(matcher: str) -> list[str]:
    """Patterns for the names under which Hooks see the tools that a matcher selects."""
    ours = [name for tool in selected(matcher, list(names.TOOLS)) for name in names.TOOLS[tool]]
    patterns = []
    if _NAMES_ONLY.fullmatch(matcher):
        ours += [name.replace("-", "_") for name in _listed(matcher) if name.startswith(_MCP)]
    elif "mcp" in matcher or re.search(matcher, f"{_MCP}server__tool"):
        # Hooks see a hyphen in an MCP tool's name as `_`. One inside brackets is a range.
        patterns.append(re.sub(r"(\[.*?\])|-", lambda found: found[1] or "_", matcher))
    if ours:
        patterns.insert(0, f"^({'|'.join(dict.fromkeys(ours))})$")
    if not patterns:
        raise CannotImport(f"{matcher} names no tool of Claude Code's that other agents have too")
    return patterns


def tools_left_out(matcher: str) -> list[str]:
    """The tools that a matcher lists by name, and that only Claude Code has."""
    listed = _listed(matcher) if _NAMES_ONLY.fullmatch(matcher) else []
    return [name for name in listed if name and name not in names.TOOLS and not name.startswith(_MCP)]


def rule_fields(rule: str, root: str) -> Fields:
    """What makes a Hook apply where the rule does. `root` is where a path with one leading slash starts."""
    parsed = _RULE.fullmatch(rule.strip())
    if not parsed:
        raise CannotImport("it is not of the form Tool or Tool(pattern)")
    tool, pattern = parsed.groups()
    if pattern in (None, "", "*"):
        return {"filter": {"toolName": _whole_tools(tool)}}
    if tool == "Bash":
        return _command(pattern)
    if tool in _ACCESS:
        return {"match": {_ACCESS[tool]: _paths(pattern, root, is_read=_ACCESS[tool] == "reads")}}
    if tool == "WebFetch" and pattern.startswith("domain:"):
        return {"filter": {"toolName": tool_patterns(tool)}, "match": {"connects": pattern.removeprefix("domain:")}}
    raise CannotImport("Hooks have nothing that stands for it")


def _listed(matcher: str) -> list[str]:
    return re.split(r"[|, ]+", matcher)


def _whole_tools(tool: str) -> list[str]:
    if tool == "Edit":  # As a rule, that is every tool that changes a file.
        return tool_patterns("Edit|Write")
    if tool.startswith(_MCP) and tool.count("__") == 1 and "*" not in tool:  # It names a server.
        tool += "__*"
    return tool_patterns(f"^{tool.replace('*', '.*')}$" if "*" in tool else tool)


def _command(pattern: str) -> Fields:
    """Claude Code holds the pattern against each simple command. `*` is any text, and a last ` *` may be nothing."""
    has_more = pattern.endswith((":*", " *"))
    start = pattern[:-2].strip() if has_more else pattern.strip()
    words = start.split()
    if not words:
        return {"filter": {"toolName": tool_patterns("Bash")}}
    if _SHELL_SYNTAX.search(start):  # Only the script as written shows an operator, a variable or a `~`.
        command = _regex(start, before=r"(^|[\s;&|(])", after=r"(\s|$)" if has_more else r"\s*($|[;&|)\n])")
        return {"filter": {"toolName": tool_patterns("Bash"), "command": command}}
    program = os.path.basename(words[0]) if _PLAIN_WORD.fullmatch(words[0]) else "*"
    if has_more and all(map(_PLAIN_WORD.fullmatch, words)):
        return {"match": {"runs": " ".join([program, *words[1:]])}}
    # `text` sees the words without their quotes, and the program with any folder.
    unquoted = re.sub("[\"']", "", " ".join(words))
    text = _regex(unquoted, before=r"^(\S*/)?", after="( |$)" if has_more else "$")
    return {"match": {"runs": program, "text": text}}


def _regex(glob: str, *, before: str, after: str) -> str:
    """`before` and `after` anchor it, at each end that is no `*`."""
    middle = "[^]*".join(_REGEX_SYNTAX.sub(r"\\\g<0>", part) for part in glob.strip("*").split("*"))
    return ("" if glob.startswith("*") else before) + middle + ("" if glob.endswith("*") else after)


def _paths(pattern: str, root: str, *, is_read: bool) -> list[str]:
    """The pattern is one of .gitignore: a lone name counts at any depth, and a folder takes in its contents."""
    if pattern.startswith("!"):
        raise CannotImport('it is an exception; add it to the path list of its rule, with the "!"')
    path = pattern.rstrip("/").removesuffix("/**")
    if pattern.startswith("//"):
        path = path[1:]
    elif pattern.startswith("/"):
        path = root + path
    elif path != "~" and not path.startswith("~/"):
        path = path.removeprefix("./").removeprefix("**/") if path.count("/") == 1 else path
        path = f"./{path.removeprefix('./')}" if "/" in path else f"./**/{path}"
    paths = [f"{path}/**"] if pattern.endswith(("/", "/**")) else [path, f"{path}/**"]
    # A search of the whole project would count as reading every such path.
    return [*paths, "!."] if is_read and path.startswith("./") else paths
