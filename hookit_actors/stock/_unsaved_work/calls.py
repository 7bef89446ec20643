"""Going through a call's commands in order. Git can tell only of the files as they are before the first one runs."""

import contextlib
import os
import re
import tempfile
from collections.abc import Sequence

from hookit_actors import Decision, Invocation, Operation, ToolCall
from hookit_actors.stock import _disk
from hookit_actors.stock._deadline import Deadline, OutOfTime
from hookit_actors.stock._git.program import Git, GitError
from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._paths import UNKNOWN_PART, is_inside, listed_paths
from hookit_actors.stock._unsaved_work.discards import Checkout, Discard, GitCommand, Overwrite
from hookit_actors.stock._unsaved_work.losses import LiveWorkTree

_WORK_SHARE = 0.8  # of the Hook's timeout, which would block the call and not ask
_SURELY_A_PATH = re.compile(r"^[.:/]|/$|[*?\[]")  # No branch can have such a name.
_LIKE_A_FILE = re.compile(r"\.[A-Za-z]\w*$")
_VARIABLE_FOR_A_FILE = re.compile(r"\$\{?(?:\w*_)?(?:file|path|dir)", re.IGNORECASE)
_REDIRECTING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")


class _CannotTell(Exception):
    """Its text says why."""


def judge(invocation: Invocation) -> Decision:
    git = Git(invocation.env, Deadline(invocation.hook.timeout * _WORK_SHARE))
    lost: set[str] = set()
    try:
        for place, operation in enumerate(invocation.operations):
            discard = _discard_of(operation)
            if discard is None or _only_switches(discard, operation, invocation):
                continue
            # `--ours` and `--theirs` nearly always follow a merge, so only a loss that is known counts.
            takes_a_side = isinstance(discard, Overwrite) and discard.resolves_conflicts
            with contextlib.suppress(_CannotTell, GitError) if takes_a_side else contextlib.nullcontext():
                lost.update(_lost_by(discard, operation, invocation.operations[:place], invocation, git))
    except OutOfTime:
        return Decision.fail("what it would lose cannot be told, since git took too long")
    except (_CannotTell, GitError, OSError) as error:
        if not lost:
            return Decision.fail(f"what it would lose cannot be told, since {error}")
    if lost:
        return Decision.fail(f"it would lose {listed_paths(lost, os.path.realpath(invocation.project))}")
    return Decision.ok()


def _discard_of(operation: Operation) -> Discard | None:
    return GitCommand(operation).discard() if operation.program == "git" else None


def _subcommand_of(operation: Operation) -> str | None:
    return GitCommand(operation).subcommand if operation.program == "git" else None


def _only_switches(discard: Discard, operation: Operation, invocation: Invocation) -> bool:
    """Whether it is `git checkout NAME`, and no path has that name."""
    if not isinstance(discard, Checkout) or len(discard.operands) > 1:
        return False
    (name,) = discard.operands
    if operation.unknown:  # It is taken for a branch, unless the call gives a sign that it is a file.
        is_given_files = any(_lists_files(each) for each in invocation.operations if operation.is_fed_by(each))
        return not (is_given_files or _VARIABLE_FOR_A_FILE.search(name))
    if _SURELY_A_PATH.search(name):
        return False
    if invocation.is_data_only:
        return not _LIKE_A_FILE.search(name)
    return not _disk.exists(os.path.join(operation.folder, name))


def _lists_files(operation: Operation) -> bool:
    if operation.program in ("grep", "rg"):
        return any(name in ("-l", "-L", "--files-with-matches", "--files") for name, _ in operation.options)
    return operation.program in ("find", "fd", "ls") or _subcommand_of(operation) in ("diff", "ls-files", "status")


def _lost_by(
    discard: Discard, operation: Operation, earlier: Sequence[Operation], invocation: Invocation, git: Git
) -> list[str]:
    command = GitCommand(operation)
    if invocation.is_data_only:
        raise _CannotTell("this session's Hooks do not look at the disk")
    if operation.unknown or UNKNOWN_PART in operation.folder:
        raise _CannotTell("its folder or one of its words is not known")
    if command.has("--git-dir", "--work-tree") or _sets_git_variable(invocation):
        raise _CannotTell("git is pointed at another repository")
    if _is_in_new_repository(operation, earlier):
        return []
    repository = Repository.around(os.path.realpath(operation.folder))
    if repository and any(_may_make_work(each, repository.top) for each in earlier):
        raise _CannotTell("an earlier command may change files; run it by itself")
    with tempfile.TemporaryDirectory() as scratch:
        work_tree = LiveWorkTree(operation.folder, git, scratch, recurses=command.enters_submodules)
        return work_tree.lost_by(discard, has_moved=any(map(_may_move_commits, earlier)))


def _sets_git_variable(invocation: Invocation) -> bool:
    script = str(invocation.event.input) if isinstance(invocation.event, ToolCall) else ""
    return any(name in invocation.env or name in script for name in _REDIRECTING_VARIABLES)


def _is_in_new_repository(operation: Operation, earlier: Sequence[Operation]) -> bool:
    """Whether the call itself makes the folder and a repository in it, as for an experiment, and moves nothing in."""
    if _disk.exists(operation.folder) or any(each.deletes or each.program == "ln" for each in earlier):
        return False
    makers = [each for each in earlier if _subcommand_of(each) in ("init", "clone")]
    return any(operation.folder in (each.writes or (each.folder,)) for each in makers)


def _may_make_work(operation: Operation, top: str) -> bool:
    """Whether it may leave uncommitted work in this work tree that is not there now."""
    if operation.changes != "anything":
        return any(UNKNOWN_PART in path or is_inside(os.path.realpath(path), top) for path in operation.writes)
    return _subcommand_of(operation) not in ("fetch", "switch", "checkout") and not _discard_of(operation)


def _may_move_commits(operation: Operation) -> bool:
    if operation.program != "git" or operation.changes != "anything":
        return False
    match _discard_of(operation):
        case Overwrite(commit=commit):
            return commit not in (None, "HEAD")
        case Checkout(operands):
            return not _SURELY_A_PATH.search(operands[0])
        case discard:
            return discard is None
