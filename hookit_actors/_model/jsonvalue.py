"""JSON values: frozen, thawed, and written byte for byte as `JSON.stringify` writes them."""

import math
from collections.abc import Iterator, Mapping
from decimal import Decimal
from json.encoder import encode_basestring
from typing import Any

from immutabledict import immutabledict

MAX_BYTES = 32 * 2**20
MAX_DEPTH = 200
_MAX_INTEGER_BITS = 14_000  # Python refuses to print much more
_CHUNK_BYTES = 64 * 1024
_CHUNK_TOKENS = 500

JsonObject = Mapping[str, Any]
EMPTY: JsonObject = immutabledict()


class OverLimit(ValueError):
    """The value is JSON, but more than we take."""


class Freezer:
    """Makes deeply immutable copies, and measures them on the way."""

    __slots__ = ("size", "values")

    def __init__(self, size: int = 0) -> None:
        self.size = size  # about the bytes of JSON, and never more
        self.values = 0

    def freeze(self, value: Any, depth: int = 0) -> Any:
        self.values += 1
        if isinstance(value, str):
            return self._text(value)
        if type(value) is dict and depth < MAX_DEPTH:  # the commonest by far, so it is spared the other tests
            return self._object(value, depth)
        if value is None or value is True or value is False:
            self._grow(4)
            return value
        if isinstance(value, int):
            if value.bit_length() > _MAX_INTEGER_BITS:
                raise OverLimit("holds an integer of more than 4,200 digits")
            self._grow(1 + value.bit_length() // 4)
            return int(value)
        if isinstance(value, float):
            self._grow(1)
            return float(value)
        if depth >= MAX_DEPTH:
            raise OverLimit(f"is nested more than {MAX_DEPTH} deep")
        if isinstance(value, list | tuple):
            self._grow(len(value) + 1)
            return tuple([self.freeze(item, depth + 1) for item in value])
        if isinstance(value, Mapping):
            return self._object(value, depth)
        raise ValueError(f"holds a {type(value).__name__}, which is not JSON")

    def _object(self, value: Mapping[Any, Any], depth: int) -> JsonObject:
        self._grow(2 * len(value) + 1)
        return immutabledict({self._text(key): self.freeze(item, depth + 1) for key, item in value.items()})

    def _text(self, text: object) -> str:
        if not isinstance(text, str):
            raise ValueError(f"has a key of type {type(text).__name__}, and JSON keys are strings")
        text = str.__str__(text)  # a subclass could answer differently each time it is read
        self._grow(len(text) + 2)
        if not text.isascii():
            try:
                self._grow(len(text.encode()) - len(text))
            except UnicodeEncodeError:  # two surrogates that make a pair are one character in JavaScript
                return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        return text

    def _grow(self, size: int) -> None:
        self.size += size
        if self.size > MAX_BYTES:
            raise OverLimit(f"is larger than {MAX_BYTES // 2**20} MiB")


def freeze(value: Any) -> Any:
    return Freezer().freeze(value)


def measured(value: Any) -> int:
    """About the bytes of its JSON."""
    freezer = Freezer()
    freezer.freeze(value)
    return freezer.size


def thaw(value: Any) -> Any:
    """A copy made of dicts and lists."""
    if isinstance(value, tuple):
        return [thaw(item) for item in value]
    if isinstance(value, immutabledict):
        return {key: thaw(item) for key, item in value.items()}
    return value


def number_text(number: float) -> str:
    """What JavaScript's `String` gives for a finite number, but an integer keeps all its digits."""
    if isinstance(number, int):
        return str(number)
    if number == 0:
        return "0"
    return format(Decimal(repr(number)), "f" if 1e-6 <= abs(number) < 1e21 else "e").removesuffix(".0")


def _tokens(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        if len(value) <= _CHUNK_BYTES:
            yield encode_basestring(value)
            return
        yield '"'
        for start in range(0, len(value), _CHUNK_BYTES):
            yield encode_basestring(value[start : start + _CHUNK_BYTES])[1:-1]
        yield '"'
    elif isinstance(value, bool):
        yield "true" if value else "false"
    elif isinstance(value, int):
        yield str(value)
    elif value is None or isinstance(value, float):
        yield number_text(value) if value is not None and math.isfinite(value) else "null"
    elif isinstance(value, tuple):
        for index, item in enumerate(value):
            yield "," if index else "["
            yield from _tokens(item)
        yield "]" if value else "[]"
    else:
        for index, (key, item) in enumerate(value.items()):
            yield f"{',' if index else '{'}{encode_basestring(key)}:"
            yield from _tokens(item)
        yield "}" if value else "{}"


def json_chunks(value: Any) -> Iterator[bytes]:
    """A frozen value's JSON, in pieces that each take well under a millisecond."""
    tokens: list[str] = []
    size = 0
    for token in _tokens(value):
        tokens.append(token)
        size += len(token)
        if size >= _CHUNK_BYTES or len(tokens) >= _CHUNK_TOKENS:
            yield "".join(tokens).encode(errors="backslashreplace")  # which is how JavaScript writes a lone surrogate
            tokens = []
            size = 0
    yield "".join(tokens).encode(errors="backslashreplace")


def stringify(value: Any) -> bytes:
    return b"".join(json_chunks(value))
