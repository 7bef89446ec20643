"""Fetching a Hook repository. Nothing is checked out, so none of its hooks, filters or links come into play."""

import os
import posixpath
import re
import subprocess
import tempfile

import attrs

from hookit_actors._catalog.files import MAX_FILE_BYTES, decode_text
from hookit_actors._catalog.flat import OLD_LAYOUT, FlatFile, Offer, files_at
from hookit_actors._catalog.starters import STARTER_DIRECTORY
from hookit_actors._model.entries import STARTER
from hookit_actors._model.text import printable, quoted
from hookit_actors.errors import CatalogError

_GIT_TIMEOUT = 300
_ON_GITHUB = re.compile(r"[\w-]+/(?!\.+$)[\w.-]+", re.ASCII)
_REF = re.compile(r"[^\0- :*+^~-][^\0- :*^~]*")
_COMMIT_ID = re.compile(r"[0-9a-fA-F]{4,64}")
_WHOLE_HISTORY = "--depth=2147483647"  # unlike --unshallow, this is no error where the history is whole already
_CREDENTIALS = re.compile(r"(?<=://)[^/@\s]*:[^/\s]*@|(?<=https://)[^/\s]*@")
# When we are run from a git hook, these point to the user's own repository.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")


def without_credentials(text: str) -> str:
    return _CREDENTIALS.sub("", text)


@attrs.frozen
class Remote:
    """Where a Source comes from. None stands for GitHub, and for the default branch."""

    source: str
    url: str | None = None
    ref: str | None = None

    @property
    def built_in(self) -> bool:
        return self.source == STARTER and self.url is None

    @property
    def address(self) -> str:
        if self.url is None and not _ON_GITHUB.fullmatch(self.source):
            raise CatalogError(f"{quoted(self.source)} is not a name on GitHub; say where it is with --from GIT_URL")
        return self.url or f"https://github.com/{self.source}.git"

    def __str__(self) -> str:
        place = "this package" if self.built_in else without_credentials(self.address)
        return printable(place + (f" at {self.ref}" if self.ref else ""))


@attrs.frozen
class Fetched:
    """What a Remote offers."""

    offer: Offer

    remote: Remote
    """The Remote to remember. A short commit id is written out, since it may one day name two commits."""


def fetch(remote: Remote) -> Fetched:
    """Raises CatalogError if the repository cannot be had, or is not a Hook repository."""
    if remote.ref is not None and (remote.built_in or not _REF.fullmatch(remote.ref)):
        raise CatalogError(f"{printable(remote.source)}: {quoted(remote.ref)} is not a branch, tag or commit of it")
    if remote.built_in:
        return Fetched(Offer(remote.source, files_at(STARTER_DIRECTORY)), remote)
    with tempfile.TemporaryDirectory(prefix="hookit-") as directory:
        clone = _Clone(remote, directory)
        return Fetched(Offer(remote.source, clone.flat_files()), clone.remote)


@attrs.frozen
class _TreeEntry:
    id: str
    size: int
    is_regular: bool


class _Clone:
    """A bare clone of a Remote, as of its ref."""

    def __init__(self, remote: Remote, directory: str) -> None:
        self.remote = remote
        self._directory = directory
        # Unlike `init`, `clone` takes on the other side's object format, SHA-1 or SHA-256.
        options = ["--quiet", "--bare", "--no-local", "--template=", "--depth=1", "--no-tags"]
        self._git("clone", *options, "--", remote.address, directory)
        self._blobs = self._list_blobs(self._fetch_revision(remote.ref or "HEAD"))

    def flat_files(self) -> list[FlatFile]:
        paths = [path for path in self._blobs if path.endswith(".json")]
        current = [path for path in paths if path.startswith("hooks/")]
        if not current:
            problem = OLD_LAYOUT if paths else "has no hooks/**/*.json"
            raise CatalogError(f"{printable(self.remote.source)}: {self.remote} {problem}")
        return [self._flat_file(path) for path in current]

    def _flat_file(self, path: str) -> FlatFile:
        return FlatFile(
            origin=f"{self.remote.source}:{path}",
            read=lambda: self._read(path),
            read_script=lambda relative: self._read(posixpath.join(posixpath.dirname(path), relative)),
        )

    def _fetch_revision(self, ref: str) -> str:
        """Fetch what the ref names, and return a name that it has in the clone."""
        if ref == "HEAD":
            return ref
        try:
            self._fetch("--depth=1", ref)
        except CatalogError:
            if not _COMMIT_ID.fullmatch(ref):
                raise
            return self._find_commit(ref)
        return "FETCH_HEAD"

    def _find_commit(self, short_id: str) -> str:
        """A server takes no short id, so the commit is looked for in the whole history."""
        self._fetch(_WHOLE_HISTORY, "+refs/heads/*:refs/all/heads/*", "+refs/tags/*:refs/all/tags/*")
        answer = self._git("rev-parse", "--revs-only", f"{short_id}^{{commit}}")
        commit = answer.decode().strip()
        if not commit:
            raise self._failure("no branch, no tag and no single commit has that name")
        self.remote = attrs.evolve(self.remote, ref=commit)
        return commit

    def _fetch(self, depth: str, *refs: str) -> None:
        self._git("fetch", "--quiet", depth, "--no-tags", "--", self.remote.address, *refs)

    def _list_blobs(self, revision: str) -> dict[str, _TreeEntry]:
        blobs = {}
        listing = self._git("ls-tree", "-rzl", revision, "hooks/", "rules/")
        for row in filter(None, os.fsdecode(listing).split("\0")):
            facts, path = row.split("\t", 1)
            mode, _, object_id, size = facts.split()
            is_regular = mode.startswith("100")
            blobs[path] = _TreeEntry(object_id, int(size) if is_regular else 0, is_regular)
        return blobs

    def _read(self, path: str) -> str:
        origin = f"{self.remote.source}:{path}"
        blob = self._blobs.get(path)
        if blob is None:
            raise CatalogError(f"{printable(origin)}: there is no such file")
        if not blob.is_regular or blob.size > MAX_FILE_BYTES:
            raise CatalogError(f"{printable(origin)}: is not a regular file of at most {MAX_FILE_BYTES // 2**20} MiB")
        return decode_text(self._git("cat-file", "blob", blob.id), origin)

    def _git(self, *arguments: str) -> bytes:
        env = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        try:
            done = subprocess.run(
                ["git", f"--git-dir={self._directory}", "-c", "protocol.ext.allow=never", *arguments],
                env={"GIT_TERMINAL_PROMPT": "0", **env},  # or a mistyped name would have GitHub ask for a password
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_GIT_TIMEOUT,
            )
        except subprocess.TimeoutExpired:
            raise self._failure(f"no answer within {_GIT_TIMEOUT} s") from None  # its text holds the URL's password
        except (OSError, ValueError) as error:
            raise self._failure(f"git cannot be run: {error}") from error
        if done.returncode != 0:
            first_paragraph = done.stderr.decode(errors="replace").split("\n\n")[0]
            raise self._failure(without_credentials(" ".join(first_paragraph.split())))
        return done.stdout

    def _failure(self, cause: str) -> CatalogError:
        source = printable(self.remote.source)
        return CatalogError(f"{source}: cannot be fetched from {self.remote}: {printable(cause)}")
