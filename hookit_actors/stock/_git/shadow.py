"""A git directory of ours, in which git can safely be asked about a real repository's work tree."""

import contextlib
import fnmatch
import glob
import json
import os
import posixpath
import re
import shutil
from collections.abc import Generator, Iterable, Sequence
from pathlib import Path

from hookit_actors.stock import _disk
from hookit_actors.stock._git.program import Git, GitError
from hookit_actors.stock._git.repository import Repository
from hookit_actors.stock._git.status import STATUS_ARGUMENTS, Status, parse_status
from hookit_actors.stock._paths import with_parents

_SUMMARY_FILE = "hookit.json"
_MOST_PATHSPECS = 200
_NAME_OF_NO_KIND = "hookit-probe"

# These read the lines of `git ls-files --stage -v -z`. The first letter is lower-case for `assume-unchanged`.
_SUBMODULE = re.compile(r"\0. 160000 [^\t]*\t([^\0]*)")
_ASSUMED_UNCHANGED = re.compile(r"\0[hs] [^\t]*\t([^\0]*)")
_SKIPPED = re.compile(r"\0[Ss] [^\t]*\t([^\0]*)")
_FOLDER = re.compile(r"\t([^\0]*)/")
_PATTERN_SYNTAX = re.compile(r"[\\*?[]")


class Shadow:
    """Its methods raise GitError, OutOfTime and OSError.

    It is kept in `folder`, whose parent must exist, and which one thread at a time may use.
    Git takes what matches a pattern in `ignore` for ignored, and does not look inside it, unless that is a folder with
    tracked files.
    """

    def __init__(self, repository: Repository, folder: Path, git: Git, *, ignore: Sequence[str] = ()) -> None:
        self.repository = repository
        self.commit: str | None = None
        self.submodules: list[str] = []  # relative to the work tree, as every path here is
        self._folder = folder
        self._git = git
        self._ignore = list(ignore)

    def follow(self) -> None:
        """Have the repository's HEAD and index. While those stay as they are, this runs no git."""
        fingerprint = [*self.repository.fingerprint(), *self._ignore]
        with contextlib.suppress(OSError, ValueError):
            summary = json.loads((self._folder / _SUMMARY_FILE).read_bytes())
            if summary["fingerprint"] == fingerprint:
                self.commit = summary["commit"]
                self.submodules = summary["submodules"]
                return
        self._build(self.repository.head(self._git), reset_index=False)
        summary = {"fingerprint": fingerprint, "commit": self.commit, "submodules": self.submodules}
        self._write(_SUMMARY_FILE, json.dumps(summary))

    def go_to(self, commit: str) -> None:
        """Have this commit as HEAD, with nothing staged. `status` then compares the work tree with it."""
        self._build(commit, reset_index=True)

    def status(self, paths: Sequence[str] = ()) -> Status:
        """Of at least these paths, or else of all. It does not look inside submodules."""
        with contextlib.suppress(FileNotFoundError):  # A git that was killed leaves this, and the index would go stale.
            os.unlink(f"{self._folder}/index.lock")
        pathspecs = paths if len(paths) <= _MOST_PATHSPECS else ()
        status = parse_status(self._run([*STATUS_ARGUMENTS, "--", *pathspecs]))
        return status._replace(ignored=[*status.ignored, *self._overlooked_folders(status)])

    def tracked_paths(self) -> set[str]:
        return set(self._run(["ls-files", "-z"]).split("\0")[:-1])

    def tree_of(self, revision: str) -> str | None:
        """The id of the tree that a revision such as `origin/main~2` has. None if there is none, or we cannot tell."""
        ref = re.split("[~^]", revision)[0]
        start = self.repository.object_of_ref(self._git, ref)
        if start is None:
            return None
        try:
            return self._run(["rev-parse", "--verify", f"{start}{revision.removeprefix(ref)}^{{tree}}"]).strip() or None
        except GitError:
            return None

    def paths_in(self, tree: str) -> set[str]:
        return set(self._run(["ls-tree", "-r", "--name-only", "-z", tree]).split("\0")[:-1])

    def staged_object_ids(self) -> set[str]:
        return {entry.split(" ", 2)[1] for entry in self._run(["ls-files", "--stage", "-z"]).split("\0")[:-1]}

    def blob_size(self, object_id: str) -> int:
        return int(self._run(["cat-file", "-s", object_id]))

    def blob(self, object_id: str) -> Generator[bytes, None, None]:
        return self._git.stream(
            ["cat-file", "blob", object_id], env=self._env(str(self._folder)), cwd=str(self._folder)
        )

    def filtered(self, paths: Iterable[str], *, cached: bool) -> set[str]:
        """Those of the paths that git passes through a program, such as Git LFS.

        With `cached` it goes by the attributes in the index, and not by those in the work tree.
        """
        options = ["--cached"] if cached else []
        fields = self._run(["check-attr", *options, "--stdin", "-z", "filter"], paths=paths).split("\0")
        return {
            path for path, name in zip(fields[::3], fields[2::3], strict=False) if name not in ("unspecified", "unset")
        }

    def wholly_ignored(self, folders: Sequence[str]) -> list[str]:
        """Those of the folders in which git would ignore a file of any name, as under the pattern `build/*`."""
        if not folders:
            return []
        top = self.repository.top
        probes = {f"./{folder}/{_NAME_OF_NO_KIND}": folder for folder in folders}
        env = self._env(top) | {"GIT_LITERAL_PATHSPECS": "0"}  # This command refuses to run with that on.
        try:
            output = self._git.run(["check-ignore", "--no-index", "--stdin", "-z"], env=env, cwd=top, paths=probes)
        except GitError:  # It also fails if it finds none.
            return []
        ignored = os.fsdecode(output).split("\0")
        return [folder for probe, folder in probes.items() if probe in ignored]

    def export(self, paths: Iterable[str], destination: Path) -> None:
        """Check these files out into an empty folder, with their line ends and encodings converted."""
        self._run(["checkout-index", "--stdin", "-z"], paths=paths, work_tree=str(destination))

    def _overlooked_folders(self, status: Status) -> list[str]:
        """Git does not mention an ignored folder or a nested repository that has taken a tracked file's name."""
        top = os.path.realpath(self.repository.top)
        paths = [change.path for change in status.changed if _disk.is_folder(f"{top}/{change.path}")]
        folders = [f"{path}/" for path in paths if os.path.realpath(f"{top}/{path}") == f"{top}/{path}"]
        mentioned = [*(change.path for change in status.changed), *status.untracked, *status.ignored] if folders else []
        return [folder for folder in folders if not any(path.startswith(folder) for path in mentioned)]

    def _build(self, commit: str | None, *, reset_index: bool) -> None:
        repository = self.repository
        settings = repository.settings(self._git)
        (self._folder / _SUMMARY_FILE).unlink(missing_ok=True)
        shutil.rmtree(self._folder, ignore_errors=True)
        for name in ("", "objects", "objects/info", "refs", "info", "empty"):
            (self._folder / name).mkdir(0o700)
        self._write("HEAD", f"{commit or 'ref: refs/heads/none'}\n")
        self._write("config", self._config(settings))
        self._write("objects/info/alternates", _c_quoted(f"{repository.common_dir}/objects") + "\n")
        self._write("info/attributes", _text_of(f"{repository.common_dir}/info/attributes"))
        for name in ("index", *glob.glob("sharedindex.*", root_dir=repository.git_dir)):
            if _disk.is_file(f"{repository.git_dir}/{name}"):
                _copy_index(f"{repository.git_dir}/{name}", self._folder / name)
        self.commit = commit
        entries = "\0" + self._run(["ls-files", "--stage", "-v", "-z"])
        self._read_index(entries, is_sparse=settings.get("core.sparsecheckout") == "true")
        own_patterns = [*self._ignore, *_exceptions_for_tracked_folders(entries, self._ignore)]
        self._write("info/exclude", "\n".join([_text_of(f"{repository.common_dir}/info/exclude"), *own_patterns, ""]))
        if reset_index and commit:  # Entries that stay keep their stamps, so those files are not read.
            self._run(["read-tree", "--reset", "-i", commit])

    def _read_index(self, entries: str, *, is_sparse: bool) -> None:
        """Find the submodules, and clear the marks that would hide an edit from `status`."""
        self.submodules = sorted(set(_SUBMODULE.findall(entries)))
        skipped = _SKIPPED.findall(entries)
        if is_sparse:  # What lies outside the checkout has not been deleted.
            skipped = [path for path in skipped if _disk.exists(f"{self.repository.top}/{path}")]
        for mark, paths in (("assume-unchanged", _ASSUMED_UNCHANGED.findall(entries)), ("skip-worktree", skipped)):
            if paths:
                self._run(["update-index", f"--no-{mark}", "-z", "--stdin"], paths=paths)

    def _config(self, settings: dict[str, str]) -> str:
        user_env = self._git.user_env
        user_folder = user_env.get("XDG_CONFIG_HOME") or "~/.config"
        all_settings = {
            "core.repositoryformatversion": "1",
            "core.excludesfile": f"{user_folder}/git/ignore",
            "core.attributesfile": f"{user_folder}/git/attributes",
            **settings,
        }
        lines = []
        for name, value in all_settings.items():
            if value.startswith("~/"):  # Git runs with no HOME here, so that it reads none of the user's settings.
                value = user_env.get("HOME", "") + value[1:]
            section, key = name.split(".")
            escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
            lines.append(f'[{section}]\n{key} = "{escaped}"\n')
        return "".join(lines)

    def _write(self, name: str, text: str) -> None:
        (self._folder / name).touch(0o600)
        (self._folder / name).write_bytes(os.fsencode(text))

    def _run(self, arguments: Sequence[str], *, paths: Iterable[str] | None = None, work_tree: str = "") -> str:
        if not work_tree:
            work_tree = self.repository.top if _disk.is_folder(self.repository.top) else f"{self._folder}/empty"
        try:
            return os.fsdecode(self._git.run(arguments, env=self._env(work_tree), cwd=work_tree, paths=paths))
        except GitError:
            (self._folder / _SUMMARY_FILE).unlink(missing_ok=True)  # The fault may be in our copy.
            raise

    def _env(self, work_tree: str) -> dict[str, str]:
        return {
            "GIT_DIR": str(self._folder),
            "GIT_WORK_TREE": work_tree,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_LITERAL_PATHSPECS": "1",
        }


def _exceptions_for_tracked_folders(entries: str, ignore: Sequence[str]) -> list[str]:
    """A pattern with `!` for each folder that has tracked files and a name in `ignore`, such as `tools/venv`."""
    parents = set(_FOLDER.findall(entries)) if ignore else ()
    folders = {folder for parent in parents for folder in with_parents(parent)}
    names = {posixpath.basename(folder) for folder in folders}
    ignored_names = {name for pattern in ignore for name in fnmatch.filter(names, pattern.removesuffix("/"))}
    found = [folder for folder in folders if posixpath.basename(folder) in ignored_names and "\n" not in folder]
    return ["!/" + _PATTERN_SYNTAX.sub(r"\\\g<0>", folder) + "/" for folder in sorted(found)]


def _copy_index(source: str, destination: Path) -> None:
    """Git goes by the index's own time to tell which files may have changed within the same second."""
    destination.touch(0o600)
    with open(source, "rb") as original, destination.open("wb") as copy:
        status = os.fstat(original.fileno())
        shutil.copyfileobj(original, copy)
    os.utime(destination, ns=(status.st_atime_ns, status.st_mtime_ns))


def _text_of(path: str) -> str:
    return os.fsdecode(Path(path).read_bytes()) if _disk.is_file(path) else ""


def _c_quoted(path: str) -> str:
    return '"' + "".join(f"\\{byte:03o}" for byte in os.fsencode(path)) + '"'
