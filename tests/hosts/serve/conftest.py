import contextlib
import itertools
import json
import subprocess

import jsonschema
import pytest

from hookit_actors.hosts._serve.schema import schema
from tests.support import HOOKIT

SCHEMA = schema()


def validate(method, part, value):
    jsonschema.Draft7Validator(SCHEMA).evolve(schema=SCHEMA["properties"][method]["properties"][part]).validate(value)


class Client:
    """Talks to the real command, and holds each request that succeeds, and its result, against the JSON Schema."""

    def __init__(self, process):
        self.process = process
        self._ids = itertools.count(1)
        self._sent = {}
        self._replies = {}

    def send(self, method, **params):
        id = next(self._ids)
        self._sent[id] = method, params
        request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return id

    def reply(self, id):
        while id not in self._replies:
            reply = json.loads(self.process.stdout.readline())
            self._replies[reply["id"]] = reply
        return self._replies[id]

    def has_reply(self, id):
        return id in self._replies

    def result(self, id):
        reply = self.reply(id)
        assert "result" in reply, reply
        method, params = self._sent[id]
        validate(method, "params", params)
        validate(method, "result", reply["result"])
        return reply["result"]

    def call(self, method, **params):
        return self.result(self.send(method, **params))

    def error(self, method, **params):
        return self.reply(self.send(method, **params))["error"]


@pytest.fixture
def serve(tmp_path):
    with contextlib.ExitStack() as cleanup:

        def start(*arguments):
            pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
            process = subprocess.Popen([HOOKIT, "serve", *arguments], cwd=tmp_path, text=True, **pipes)
            cleanup.enter_context(contextlib.suppress(BrokenPipeError))
            cleanup.enter_context(process)
            cleanup.callback(process.kill)
            return Client(process)

        yield start
