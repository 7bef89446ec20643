"""JSON-RPC 2.0 on stdio, one message a line. `hookit serve` and the processes of Pi's extension speak it."""

from hookit_actors.hosts._jsonrpc.connection import Connection, take_standard_streams
from hookit_actors.hosts._jsonrpc.dispatcher import Dispatcher, Method, Methods, by_keywords
from hookit_actors.hosts._jsonrpc.messages import InvalidParams, RequestId, RpcRequest

__all__ = [
    "Connection",
    "Dispatcher",
    "InvalidParams",
    "Method",
    "Methods",
    "RequestId",
    "RpcRequest",
    "by_keywords",
    "take_standard_streams",
]
