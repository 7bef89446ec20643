"""The escapes of `$'…'`."""

import re
import sys

_ESCAPE = re.compile(
    rb"""\\(?:
        (?P<octal>[0-7]{1,3})
      | x\{(?P<braced>[0-9A-Fa-f]*+)\}?
      | x(?P<hexadecimal>[0-9A-Fa-f]{1,2})
      | (?P<unicode>u[0-9A-Fa-f]{1,4} | U[0-9A-Fa-f]{1,8})
      | c(?P<control>\\\\|.)
      | (?P<letter>[abeEfnrtv\\'"?])
    )""",
    re.VERBOSE | re.DOTALL,
)
_LETTERS = bytes.maketrans(b"abeEfnrtv", b"\a\b\x1b\x1b\f\n\r\t\v")


def decode_ansi_c(text: str) -> str:
    """What bash makes of the text between `$'` and `'`. Escapes give bytes, and a NUL ends the text."""
    decoded = _ESCAPE.sub(_unescape, text.encode(errors="surrogatepass"))
    return decoded.partition(b"\0")[0].decode(errors="replace")


def _unescape(escape: re.Match[bytes]) -> bytes:
    kind = escape.lastgroup or ""
    value = escape[kind]
    if kind == "letter":
        return value.translate(_LETTERS)
    if kind == "control":
        return b"\x7f" if value == b"?" else bytes([value[0] & 0x1F])
    if kind == "unicode":
        code_point = min(int(value[1:], 16), sys.maxunicode)
        return chr(code_point).encode(errors="replace")
    base = 8 if kind == "octal" else 16
    return bytes([int(value or b"0", base) & 0xFF])
