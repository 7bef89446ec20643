"""What a command's redirections do to paths."""

from collections.abc import Iterator

from hookit_actors._operations.bash import tree
from hookit_actors._operations.operation import Access
from hookit_actors._operations.paths import access_to, is_stream
from hookit_actors._operations.shell import Value


def redirected_accesses(operator: str, target: Value, cwd: str) -> list[Access]:
    is_descriptor = operator.endswith("&") and target.marked.rstrip("-").strip("0123456789") == ""
    if operator.startswith("<<") or is_descriptor:
        return []
    accesses = []
    if "<" in operator:
        accesses.append(access_to("reads", target, cwd))
    if ">" in operator:
        accesses.append(access_to("writes", target, cwd)._replace(keeps_content=">>" in operator))
    return [access for access in accesses if not is_stream(access)]


def zsh_targets(redirection: tree.Redirection, words: tuple[tree.Word, ...]) -> Iterator[tree.Word]:
    """Yield the file of `>! file` or `>!file`. Bash reads those otherwise, but agents on a Mac run zsh."""
    if ">" not in redirection.operator:
        return
    first, *rest = redirection.target.parts or (None,)
    if redirection.next_word is not None:
        yield from words[redirection.next_word :][:1]
    elif isinstance(first, tree.Text) and not first.quoted and first.text.startswith("!"):
        yield tree.Word((tree.Text(first.text[1:], quoted=False), *rest), redirection.target.source[1:])


def has_literal_targets(redirections: tuple[tree.Redirection, ...]) -> bool:
    """Whether no variable or substitution goes into a path that they write."""
    writing = [redirection for redirection in redirections if ">" in redirection.operator]
    return all(each.target.literal is not None and each.next_word is None for each in writing)
