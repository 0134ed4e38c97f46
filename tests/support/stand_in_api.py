"""A scripted stand-in for the API that the client talks to."""

import json
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Api(ThreadingHTTPServer):
    """Answers each main-conversation request with the next scripted token count."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = []
        self.requests = []
        self.quota = {"5h": (0.22, int(time.time()) + 10_800), "7d": (0.41, int(time.time()) + 345_600)}
        self.tool_file = ""
        self.tools = []  # the name and input of the next tool calls; after those, `tool_file` is read
        self.at_limit = False  # answer 429, as when the five-hour window is used up
        self.on_credits = False  # answer 200 all the same
        self.rewrites = False  # the next response reads nothing from the cache
        self.usage = {}  # members that take the place of those in each response's usage
        self.arrivals = []  # the time of each request of a conversation, and not of those for a title
        self.paid_with_credits = 0  # of those, and of a compaction's
        self.climb = {}  # by how much each scripted response moves each window
        self.subagent_steps = 0  # how many tool calls each subagent makes, apart from the script
        self.seconds = 0.5  # past the client's 300 ms debounce
        self.slow_response = None  # an event: the next scripted response sends its headers, and its end waits for that

    def last_messages(self):
        return next(request["messages"] for request in reversed(self.requests) if request.get("tools"))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not self.path.split("?")[0].endswith("/v1/messages"):
            self.send_error(404)
            return
        self.server.requests.append(request)
        self.serial = len(self.server.requests)
        if request.get("tools"):
            self.server.arrivals.append(time.time())
        if time.time() >= self.server.quota["5h"][1] and not self.server.at_limit:
            self.server.quota["5h"] = 0.01, int(time.time()) + 18_000
        if self.server.at_limit:
            self._refuse()
            return
        summary = "<summary>" in json.dumps(request["messages"][-2:])
        self.server.paid_with_credits += bool(self.server.on_credits and (request.get("tools") or summary))
        scripted = bool(request.get("tools") and self.server.script and not summary)
        if self.server.subagent_steps and "Go, helper" in json.dumps(request["messages"][0]):
            self._climb()
            time.sleep(self.server.seconds)
            self._reply(request, 20_000, use_tool=len(request["messages"]) < 2 * self.server.subagent_steps, tools=[])
            return
        tokens = self.server.script.pop(0) if scripted else 100
        if scripted:
            self._climb()
        time.sleep(self.server.seconds if scripted else 0)
        self._reply(request, tokens, use_tool=scripted and bool(self.server.script), tools=self.server.tools)

    def _climb(self):
        for window, step in self.server.climb.items():
            used, reset = self.server.quota[window]
            self.server.quota[window] = round(used + step, 4), reset

    def _refuse(self):
        (_, reset), (weekly, weekly_reset) = self.server.quota["5h"], self.server.quota["7d"]
        limit = {"status": "rejected", "representative-claim": "five_hour", "reset": reset}
        limit |= {"5h-status": "rejected", "5h-utilization": 1.0, "5h-reset": reset}
        limit |= {"7d-utilization": weekly, "7d-reset": weekly_reset}
        self.send_response(429)
        self.send_header("content-type", "application/json")
        self.send_header("x-should-retry", "false")
        for name, value in limit.items():
            self.send_header(f"anthropic-ratelimit-unified-{name}", str(value))
        self.end_headers()
        self.wfile.write(b'{"type":"error","error":{"type":"rate_limit_error","message":"limit"}}')

    def _reply(self, request, tokens, use_tool, tools):
        serial, written = self.serial, tokens // 10
        if self.server.rewrites and tokens > 100:
            written, self.server.rewrites = tokens - 4, False
        usage = {
            "input_tokens": 4,
            "cache_creation_input_tokens": written,
            "cache_read_input_tokens": tokens - written - 4,
            "output_tokens": 120,
            **self.server.usage,
        }
        message = {"id": f"msg_{serial}", "type": "message", "role": "assistant", "model": request["model"]}
        block = {"type": "text", "text": ""}
        delta = {"type": "text_delta", "text": f"Reply {serial}."}
        if use_tool:
            reading = "Read", {"file_path": self.server.tool_file}
            name, arguments = tools.pop(0) if tools else reading
            block = {"type": "tool_use", "id": f"toolu_{serial}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
        stop = {"stop_reason": "tool_use" if use_tool else "end_turn"}
        events = [
            ("message_start", {"message": {**message, "content": [], "usage": usage}}),
            ("content_block_start", {"index": 0, "content_block": block}),
            ("content_block_delta", {"index": 0, "delta": delta}),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": stop, "usage": usage}),
            ("message_stop", {}),
        ]
        body = "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
        if not request.get("stream"):
            body = json.dumps({**message, **stop, "content": [{"type": "text", "text": "ok"}], "usage": usage})
        self.send_response(200)
        self.send_header("content-type", "text/event-stream" if request.get("stream") else "application/json")
        limit = {"status": "allowed"}
        for window, (used, reset) in self.server.quota.items():
            limit |= {f"{window}-utilization": used, f"{window}-reset": reset}
        if self.server.on_credits:
            limit |= {"status": "rejected", "5h-status": "rejected", "5h-utilization": 1.0, "reset": limit["5h-reset"]}
            limit |= {"representative-claim": "five_hour", "overage-status": "allowed", "overage-in-use": "true"}
        for name, value in limit.items():
            self.send_header(f"anthropic-ratelimit-unified-{name}", str(value))
        self.end_headers()
        beginning, last_event, rest = body.partition("event: content_block_stop")
        self.wfile.write(beginning.encode())
        if tokens > 100 and (may_end := self.server.slow_response):
            self.server.slow_response = None
            may_end.wait(120)
        self.wfile.write((last_event + rest).encode())
