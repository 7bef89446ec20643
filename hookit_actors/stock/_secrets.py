"""Finding secrets by their shape, in text that we are about to store or show.

This works whichever Hooks are enabled. Every pattern here takes linear time, so it needs no worker.
"""

import functools
import re
from collections.abc import Iterator

from hookit_actors import Catalog

REDACTED = "[redacted]"

# A name's last word says that its value is secret. A bare `key` is too common in code to count.
_SECRET_NAME = r"""
    (?: (?i: token | secret | password | passwd | passphrase | credentials? | apikey )
      | (?<=[A-Za-z0-9][_.-]) (?i: key | pass | pwd | auth | pat | dsn )
      | (?<=[a-z]) Key
      | (?<![A-Za-z]) (?: KEY | PASS )
    )
"""
_SECRET_HEADER = r"(?i: authorization | cookie )"
_QUOTED = r""" \\"[^"]*" | "(?:[^"\\]|\\.)*"? | '[^']*'? """
_VALUE = rf""" (?P<secret> (?: {_QUOTED} | [^\s"'&;|] (?:[^\s"'&;|]|["'](?=\w))* ) ) """
_ARGUMENTS = r"[^\n;|&]{0,500}?"
_TAKES_A_SECRET = (
    r"(?: --password-stdin | --with-token | \b sudo [ ]-\w*S | \b secret [ ] (?:set|put|create) | \b chpasswd )"
)

# In each of these, the group `secret` is what is hidden.
_SHAPES = (
    # The password in a URL, and a token in the user's place.
    r""" ://[^\s/:@]{0,200}: (?P<secret> [^\s/]+ ) @ """,
    r""" ://[^\s/:@]{0,200}: (?! (?:\d+|\$\{?\w+\}?)/ ) (?P<secret> [^\s@"']{1,200} ) @ """,  # with a slash
    r""" https?:// (?P<secret> [\w.~%+=-]{16,} ) (?: :[^\s/@]* )? @ """,
    r""" [?&] (?i: key | sig | signature | x-amz-signature | code ) = (?P<secret> [^\s"'&]{8,} ) """,
    # Headers, whose values have spaces in them.
    rf""" {_SECRET_HEADER} \\?["']? \]? [ ]?[:=][ ]* \\?["']? (?P<secret> [^\n"']+ ) """,
    r""" \b Bearer [ ] (?P<secret> [\w.~+/=-]{16,} ) """,
    # NAME=value, name: value, "name": "value" and --name value.
    rf""" {_SECRET_NAME} \\?["']? \]? [ ]? (?: :?=(?![=>]) | :(?![:/]) ) [ ]* {_VALUE} """,
    rf""" (?<![\w-]) --[\w-]{{0,40}}? {_SECRET_NAME} [ ]+ (?![-<>]) {_VALUE} """,
    rf""" \b set [ ]+ [\w.:/-]{{0,100}}? {_SECRET_NAME} [ ]+ (?![-<>]) {_VALUE} """,
    r""" (?i: password | identified[ ]by ) [ ] (?P<secret> '[^']*' ) """,
    # Programs that take a password by a short option.
    rf""" \b curl \b {_ARGUMENTS} [ ] (?: -[a-zA-Z]{{0,5}}u | --user ) [ =]? ["']? [^\s:]{{0,200}} : {_VALUE} """,
    rf""" \b (?: mysql | mariadb ) {_ARGUMENTS} [ ]-p {_VALUE} """,
    rf""" \b (?: sshpass | login ) (?:[ ]{_ARGUMENTS})? [ ]-p[ ]? {_VALUE} """,
    rf""" \b redis-cli {_ARGUMENTS} [ ]-a[ ] {_VALUE} """,
    rf""" \b gh [ ]+ secret [ ]+ set {_ARGUMENTS} [ ] (?: -b | --body ) [ =]? {_VALUE} """,
    # Programs that take one as their input.
    rf""" \b (?: echo | printf ) [ ] (?P<secret> [^\n;|&]{{1,500}}? ) [ ]? \| {_ARGUMENTS} {_TAKES_A_SECRET} """,
    rf""" {_TAKES_A_SECRET} {_ARGUMENTS} <<< [ ]? {_VALUE} """,
)
_VARIABLE = re.compile(r'"?(?:(?:Bearer|Basic|token) )?\$\{?[A-Z_][A-Z0-9_]*\}?"?')


def is_secret_name(name: str) -> bool:
    """Whether a variable or a key of this name, such as `GITHUB_TOKEN` or `apiKey`, holds a secret."""
    return re.search(rf"(?:{_SECRET_NAME}|{_SECRET_HEADER})\Z", name, re.VERBOSE) is not None


def hide_secrets(text: str, *, limit: int | None = None) -> str:
    """The text with `[redacted]` in place of each secret, or only what its first `limit` characters become."""
    end = len(text) if limit is None else limit
    pieces = []
    position = 0
    # A secret that begins before the limit must be seen whole, and a private key is the longest.
    for start, stop in sorted(_secret_spans(text[: end + 20_000])):
        if start >= end:
            break
        if start >= position:
            pieces += [text[position:start], REDACTED]
        position = max(position, stop)
    return "".join([*pieces, text[position:end]])


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    for pattern in _starter_patterns():
        yield from (found.span() for found in pattern.finditer(text))
    for pattern in _shape_patterns():
        for found in pattern.finditer(text):
            if not _VARIABLE.fullmatch(found["secret"]):  # `$TOKEN` tells the reader more than a mark would.
                yield found.span("secret")


@functools.cache
def _shape_patterns() -> list[re.Pattern[str]]:
    return [re.compile(shape, re.VERBOSE) for shape in _SHAPES]


@functools.cache
def _starter_patterns() -> list[re.Pattern[str]]:
    """The starter Hook's patterns are JavaScript's, of a kind that means the same in Python."""
    ref = "hookit/starter/no-secrets-in-results"
    (hook,) = Catalog.from_dict({"use": [ref]}).enabled_hooks()
    return [re.compile(source, re.ASCII) for source in hook.redact]
