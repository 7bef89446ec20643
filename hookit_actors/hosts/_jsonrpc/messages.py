"""Reading requests, and writing replies."""

import contextlib
import enum
import json
import math
import re
from collections import Counter
from typing import Any, NamedTuple, NoReturn

import attrs

from hookit_actors._model.codec import converter
from hookit_actors._model.text import quoted
from hookit_actors.errors import CatalogError, EventError, HookitError

RequestId = str | int | float | None

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_TOKENS = re.compile(rf'"id"\s*:\s*(?P<id>{_STRING}|[-+.\deE]+)|{_STRING}|(?P<open>[\[{{])|(?P<close>[\]}}])')


class ErrorCode(enum.IntEnum):
    """The negative ones are JSON-RPC's own."""

    PARSE_ERROR = -32700
    INVALID_REQUEST = -32600
    METHOD_NOT_FOUND = -32601
    INVALID_PARAMS = -32602
    INTERNAL_ERROR = -32603
    CATALOG_ERROR = 1
    ENGINE_ERROR = 2


class ProtocolError(HookitError):
    """A message breaks the rules of JSON-RPC, or names no method of ours."""

    def __init__(self, code: ErrorCode, message: str, request_id: RequestId = None) -> None:
        super().__init__(message)
        self.code = code
        self.request_id = request_id


class InvalidParams(ProtocolError):
    def __init__(self, message: str) -> None:
        super().__init__(ErrorCode.INVALID_PARAMS, message)


class RpcRequest(NamedTuple):
    id: RequestId
    method: str
    params: dict[str, Any]


def parse(line: bytes) -> Any:
    """The line's JSON. Raises ProtocolError."""
    try:
        return json.loads(line.decode("utf-8-sig"), parse_constant=_refuse_constant, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        message = f"column {error.pos + 1}: is not JSON: {error.msg}; write each message on one line"
        raise ProtocolError(ErrorCode.PARSE_ERROR, message) from error
    except RecursionError as error:
        raise ProtocolError(ErrorCode.PARSE_ERROR, "the request is nested too deep", _find_id(line)) from error
    except ValueError as error:
        raise ProtocolError(ErrorCode.PARSE_ERROR, f"the request cannot be read: {error}", _find_id(line)) from error


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON value")


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Keeping only the last of two equal keys could drop a Catalog's Hooks in silence."""
    members = dict(pairs)
    if len(members) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{quoted(key)} is a duplicate key")
    return members


def _find_id(line: bytes) -> RequestId:
    """The id of a request that Python cannot parse. A model can cause one, and the client must not wait for ever."""
    depth = 0
    for token in _TOKENS.finditer(line.decode(errors="replace")):
        if token.lastgroup == "open":
            depth += 1
        elif token.lastgroup == "close":
            depth -= 1
        elif token.lastgroup == "id" and depth == 1:
            with contextlib.suppress(ValueError):
                return id_of({"id": json.loads(token["id"])})
    return None


def id_of(message: Any) -> RequestId:
    """The id for the reply, which is None if the message has no proper one."""
    given = message.get("id") if isinstance(message, dict) else None
    is_proper = type(given) in (str, int) or (isinstance(given, float) and math.isfinite(given))
    return given if is_proper else None


def is_notification(message: Any) -> bool:
    """Whether the client wants no reply to it."""
    return isinstance(message, dict) and "id" not in message and _request_problem(message) is None


def read_request(message: Any) -> RpcRequest:
    """Raises ProtocolError."""
    if problem := _request_problem(message):
        raise ProtocolError(ErrorCode.INVALID_REQUEST, problem)
    params = message.get("params") or {}
    if not isinstance(params, dict):
        raise InvalidParams("params must be an object, with each value under its name")
    return RpcRequest(id_of(message), message["method"], params)


def _request_problem(message: Any) -> str | None:
    if not isinstance(message, dict):
        return "a request must be an object"
    if message.get("jsonrpc") != "2.0":
        return 'a request needs "jsonrpc": "2.0"'
    if not isinstance(message.get("method"), str):
        return 'a request needs a "method", which is a string'
    if message.get("id") != id_of(message):
        return "a request's id must be a string or a number"
    return None


def result_reply(request_id: RequestId, result: object) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "result": result}, default=_as_json)


def _as_json(value: object) -> object:
    if not attrs.has(type(value)):
        raise TypeError(f"a {type(value).__name__} is not JSON serializable")
    return converter.unstructure(value)


def error_reply(request_id: RequestId, error: Exception) -> str:
    return json.dumps({"jsonrpc": "2.0", "id": request_id, "error": _error_object(error)})


def _error_object(error: Exception) -> dict[str, Any]:
    match error:
        case ProtocolError():
            return {"code": error.code, "message": str(error)}
        case EventError():
            return {"code": ErrorCode.INVALID_PARAMS, "message": str(error)}
        case CatalogError():
            return {"code": ErrorCode.CATALOG_ERROR, "message": str(error), "data": {"problems": error.problems}}
        case HookitError():
            return {"code": ErrorCode.ENGINE_ERROR, "message": str(error)}
    return {"code": ErrorCode.INTERNAL_ERROR, "message": f"{type(error).__name__}: {error}"}
