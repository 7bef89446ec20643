"""What a git command throws away, as far as its words tell."""

from typing import NamedTuple

from hookit_actors import Operation

_FORCE = ("-f", "--force")
_PATCH = ("-p", "--patch")
_NOTHING_IS_DONE = ("-h", "--help", "--dry-run")
_SIDE_OF_A_CONFLICT = ("--ours", "--theirs")
WHOLE_TREE = (":/",)


class Overwrite(NamedTuple):
    """Tracked files get the content that a commit or the index has."""

    pathspecs: tuple[str, ...]
    commit: str | None  # None stands for the index, so what is staged survives
    resolves_conflicts: bool = False  # It takes one side, which is what a person means to do to a file in conflict.


class Checkout(NamedTuple):
    """`git checkout` with no `--`. Only the repository can tell whether the first operand is a commit or a path."""

    operands: tuple[str, ...]


class Clean(NamedTuple):
    """Files that git does not track are deleted."""

    pathspecs: tuple[str, ...]
    takes_untracked: bool
    takes_ignored: bool
    enters_folders: bool  # those that hold no tracked file
    takes_repositories: bool
    spared: tuple[str, ...]  # the patterns of `--exclude`


class RemoveWorkTree(NamedTuple):
    path: str


class ResetSubmodules(NamedTuple):
    pathspecs: tuple[str, ...]


Discard = Overwrite | Checkout | Clean | RemoveWorkTree | ResetSubmodules


class GitCommand:
    """The words of an Operation that runs git."""

    def __init__(self, operation: Operation) -> None:
        self.subcommand, *operands = operation.operands or ("",)
        self.operands = tuple(operands)
        self._options = operation.options
        self._words = operation.words

    def has(self, *names: str) -> bool:
        return bool(self.values(*names))

    def values(self, *names: str) -> list[str]:
        """One for each time that one of these options is given."""
        return [value or "" for name, value in self._options if name in names]

    @property
    def enters_submodules(self) -> bool:
        settings = [setting.lower().removesuffix("=true") for setting in self.values("-c")]
        return self.has("--recurse-submodules") or "submodule.recurse" in settings or self.subcommand == "rm"

    def discard(self) -> Discard | None:
        """None if it throws nothing away, whatever the state of the work tree."""
        if self.has(*_NOTHING_IS_DONE) or (self.subcommand in ("clean", "rm") and self.has("-n")):
            return None
        is_forced = self.has(*_FORCE)
        match self.subcommand, *self.operands:
            case "reset", *_ if self.has("--hard", "--merge"):
                return Overwrite(WHOLE_TREE, self._commit())
            case "read-tree", *_ if self.has("--reset") and self.has("-u"):
                return Overwrite(WHOLE_TREE, self._commit())
            case "switch", *_ if is_forced or self.has("--discard-changes"):
                return Overwrite(WHOLE_TREE, self._commit())
            case "checkout" | "restore", *_ if self.has(*_SIDE_OF_A_CONFLICT):
                return Overwrite(self._pathspecs(self.operands), commit=None, resolves_conflicts=True)
            case "checkout", *_:
                return self._checkout()
            case "restore", *_:
                return self._restore()
            case "checkout-index", *_ if is_forced:
                return Overwrite(self.operands or WHOLE_TREE, commit=None)
            case "rm", *_ if is_forced and not self.has("--cached"):
                return Overwrite(self._pathspecs(self.operands), "HEAD")
            case "clean", *_ if is_forced or "clean.requireforce=false" in map(str.lower, self.values("-c")):
                return self._clean()
            case "worktree", "remove", path if is_forced:
                return RemoveWorkTree(path)
            case "submodule", "deinit" | "update", *paths if is_forced:
                return ResetSubmodules(tuple(paths) or WHOLE_TREE)
        return None

    def _commit(self) -> str:
        return self.operands[0] if self.operands else "HEAD"

    def _pathspecs(self, named: tuple[str, ...]) -> tuple[str, ...]:
        may_take_any = self.has("--pathspec-from-file") or (self.has(*_PATCH) and not named)
        return WHOLE_TREE if may_take_any else named

    def _checkout(self) -> Discard | None:
        later_words = self._words[self._words.index(self.subcommand) :]
        paths = later_words[later_words.index("--") + 1 :] if self.has("--") and "--" in later_words else ()
        commits = self.operands[: len(self.operands) - len(paths)]
        if pathspecs := self._pathspecs(paths):
            return Overwrite(pathspecs, commits[0] if commits else None)
        if self.has(*_FORCE):  # Even where the operands are paths, this covers all that they could lose.
            return Overwrite(WHOLE_TREE, self._commit())
        names_only_commits = self.has("--", "-b", "-B", "--orphan", "-d", "--detach", "-t", "--track")
        return Checkout(self.operands) if self.operands and not names_only_commits else None

    def _restore(self) -> Discard | None:
        restores_index = self.has("-S", "--staged")
        pathspecs = self._pathspecs(self.operands)
        if not pathspecs or (restores_index and not self.has("-W", "--worktree")) or self.has("--no-worktree"):
            return None
        sources = self.values("-s", "--source") or ["HEAD" if restores_index else ""]
        return Overwrite(pathspecs, sources[-1] or None)

    def _clean(self) -> Clean:
        return Clean(
            pathspecs=self.operands or (".",),
            takes_untracked=not self.has("-X"),
            takes_ignored=self.has("-x", "-X"),
            enters_folders=self.has("-d") or bool(self.operands),
            takes_repositories=len(self.values(*_FORCE)) > 1,
            spared=() if self.has("-X") else tuple(self.values("-e", "--exclude")),
        )
