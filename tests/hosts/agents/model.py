"""A scripted model that speaks Anthropic Messages, OpenAI Responses and Gemini generateContent.

A script holds the model's turns in order: a list of tool calls, or a text that ends the turn. Once it is used up the
model says "Done.". Every request is appended to a file, where the test reads what the model was told.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PORT = 8400  # Each run has a network namespace of its own, so the port is always free.
URL = f"http://127.0.0.1:{PORT}"


def is_turn(body):
    """Side requests, for a title or a summary, offer no tools. Codex's newer models list them in the input.

    Grok CLI offers one tool for its title, and all of them when it asks for a line for its dashboard.
    """
    if "ultra-short dashboard line" in json.dumps(body.get("messages", [])[-1:]):
        return False
    if "title" in json.dumps(body.get("text", {})):  # Codex's terminal interface asks for one, and offers a tool.
        return False
    tools = [tool for part in [body, *body.get("input", [])] for tool in part.get("tools") or []]
    return any(tool.get("name") != "session_title" for tool in tools)


def _anthropic(reply, model, serial):
    usage = {"input_tokens": 10, "output_tokens": 1}
    message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": model, "content": []}
    yield {"type": "message_start", "message": {**message, "usage": usage}}
    if isinstance(reply, str):
        starts = [{"type": "text", "text": ""}]
        deltas = [{"type": "text_delta", "text": reply}]
    else:
        starts = [{"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}} for call in reply]
        deltas = [{"type": "input_json_delta", "partial_json": json.dumps(call["input"])} for call in reply]
    for index, (start, delta) in enumerate(zip(starts, deltas, strict=True)):
        yield {"type": "content_block_start", "index": index, "content_block": start}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "end_turn" if isinstance(reply, str) else "tool_use"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(reply, serial):
    yield {"type": "response.created", "response": {"id": f"resp_{serial}"}}
    if isinstance(reply, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
        yield {"type": "response.output_item.done", "item": item}
    else:
        for call in reply:
            item = {"call_id": call["id"], "name": call["name"], "namespace": call["namespace"]}
            if isinstance(call["input"], str):
                item |= {"type": "custom_tool_call", "input": call["input"]}
            else:
                item |= {"type": "function_call", "arguments": json.dumps(call["input"])}
            yield {"type": "response.output_item.done", "item": item}
    usage = {"input_tokens": 10, "output_tokens": 1, "total_tokens": 11}
    yield {"type": "response.completed", "response": {"id": f"resp_{serial}", "usage": usage}}


def _gemini(reply):
    if isinstance(reply, str):
        parts = [{"text": reply}]
    else:
        parts = [{"functionCall": {"id": call["id"], "name": call["name"], "args": call["input"]}} for call in reply]
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 1, "totalTokenCount": 11}
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
    return {"candidates": [candidate], "usageMetadata": usage}


class Model(ThreadingHTTPServer):
    def __init__(self, script, log):
        super().__init__(("127.0.0.1", PORT), _Handler)
        self._turns = iter(script)
        self._log = log
        self._serial = 0
        self._lock = threading.Lock()

    def answer(self, path, body):
        """One JSON body, or a list of events to stream."""
        if "count" in path:
            return {"input_tokens": 10, "totalTokens": 10}
        with self._lock:
            print(json.dumps(body), file=self._log, flush=True)
            self._serial += 1
            serial = self._serial
            reply = next(self._turns, "Done.") if is_turn(body) else "Aside."
        if not isinstance(reply, str):
            reply = [{"id": f"call_{serial}_{index}", **call} for index, call in enumerate(reply)]
        if "/messages" in path:
            return list(_anthropic(reply, body["model"], serial))
        if "/responses" in path:
            return list(_responses(reply, serial))
        return [_gemini(reply)] if ":stream" in path else _gemini(reply)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.answer(self.path, body)
        if isinstance(answer, dict):
            kind = "application/json"
            text = json.dumps(answer)
        else:
            kind = "text/event-stream"
            text = "".join(map(_server_sent, answer))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, format, *arguments):
        pass


def _server_sent(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
