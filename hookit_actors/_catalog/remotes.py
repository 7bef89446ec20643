"""Fetching a Hook repository. Nothing is checked out, so none of its hooks, filters or links come into play."""

import os
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import attrs

from hookit_actors._catalog.files import MAX_FILE_BYTES, decode_text
from hookit_actors._catalog.flat import Offer, files_at
from hookit_actors._model.text import printable, quoted
from hookit_actors.errors import CatalogError

STARTER = "hookit/starter"  # the one Source that comes with the package
STARTER_DIRECTORY = Path(__file__).with_name("starter")
_PATIENCE = 300
_ON_GITHUB = re.compile(r"[\w-]+/(?!\.+$)[\w.-]+", re.ASCII)
_REF = re.compile(r"[^\0- :*+^~-][^\0- :*^~]*")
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

    def fetch(self) -> Offer:
        if self.ref is not None and (self.built_in or not _REF.fullmatch(self.ref)):
            raise CatalogError(f"{printable(self.source)}: {quoted(self.ref)} is not a branch, tag or commit of it")
        if self.built_in:
            return Offer(self.source, files_at(STARTER_DIRECTORY))
        with tempfile.TemporaryDirectory(prefix="hookit-") as store:
            git = partial(self._git, store)
            git("init", "--bare", "--template=")
            git("fetch", "--quiet", "--depth=1", "--no-tags", "--", self.address, self.ref or "HEAD")
            rows = [row.split(b"\t", 1) for row in git("ls-tree", "-rzl", "FETCH_HEAD", "hooks/").split(b"\0") if row]
            files = [
                (origin := f"{self.source}:{os.fsdecode(path)}", partial(self._read, store, origin, *facts.split()))
                for facts, path in rows
                if path.endswith(b".json")
            ]
            if not files:
                raise CatalogError(f"{printable(self.source)}: {self} has no hooks/**/*.json")
            return Offer(self.source, files)

    def _read(self, store: str, origin: str, *facts: bytes) -> str:
        mode, _, blob, size = facts
        if not mode.startswith(b"100") or int(size) > MAX_FILE_BYTES:
            raise CatalogError(f"{printable(origin)}: is not a regular file of at most {MAX_FILE_BYTES // 2**20} MiB")
        return decode_text(self._git(store, "cat-file", "blob", blob.decode()), origin)

    def _git(self, store: str, *arguments: str) -> bytes:
        env = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
        try:
            done = subprocess.run(
                ["git", f"--git-dir={store}", "-c", "protocol.ext.allow=never", *arguments],
                env={"GIT_TERMINAL_PROMPT": "0", **env},  # or a mistyped name would have GitHub ask for a password
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_PATIENCE,
            )
        except subprocess.TimeoutExpired:
            cause = f"no answer within {_PATIENCE} s"
        except (OSError, ValueError) as error:
            cause = f"git cannot be run: {error}"
        else:
            if done.returncode == 0:
                return done.stdout
            cause = without_credentials(" ".join(done.stderr.decode(errors="replace").split("\n\n")[0].split()))
        raise CatalogError(f"{printable(self.source)}: cannot be fetched from {self}: {printable(cause)}")
