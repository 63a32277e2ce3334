"""An HTTP server that speaks enough of Ollama's protocol to give any reply, good or faulty."""

import json
import math
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from reviewer.llm.trial import probes


def weighed(word, **odds):
    """A one-word reply, with the log-probabilities of its first token."""
    top = [{"token": token, "logprob": math.log(chance)} for token, chance in (odds or {word: 1}).items()]
    return {"content": word, "logprobs": [{"token": word, "logprob": 0, "top_logprobs": top}]}


def data_of(request):
    return request["messages"][-1]["content"]


def asked(request):
    """The lines of a question, without their labels."""
    return [line.partition(": ")[2] for line in data_of(request).split("\n") if not line.startswith("Is ")]


def is_question(request):
    return bool(request.get("logprobs"))


def saying(relation):
    """A model that holds every pair to be Changed, Same or Both, and changes no text."""

    def reply(request):
        if data_of(request).endswith("?"):
            return "Yes" if relation == "Changed" else "No"
        return relation if is_question(request) else asked(request)[-1]

    return reply


def passing(otherwise, but=()):
    """Right on every probe, `but` those of some tasks."""

    def reply(request):
        lines = asked(request)
        for label, word in (("conflict", "Changed"), ("duplicate", "Same"), ("coexist", "Both")):
            if "short" not in but and (lines in probes()["short"][label] or lines[::-1] in probes()["short"][label]):
                return saying(word)(request)
        for claim, evidence, value in probes()["drafts"] if "drafts" not in but else ():
            if lines == [evidence, claim]:
                return re.sub("30|pg_trgm|tests/data", value, claim)
        return otherwise(request)

    return reply


class OllamaStub:
    """`reply` takes a chat request. It returns the text, a dict of reply fields, or (status, raw body)."""

    def __init__(self):
        self.models = {"stub:latest": ["completion"]}
        self.reply = saying("Both")
        self.listed = {}  # by model: more fields for /api/tags
        self.shown = {}  # and for /api/show
        self.pulled = [{"status": "success"}]
        self.chats = []
        self.paths = []
        self.release = threading.Event()
        stub = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                stub.paths.append(self.path)
                stub.headers = self.headers
                status, text = stub.answer(self.path, json.loads(body or "{}"))
                self.send_response(status)
                self.send_header("Content-Length", str(len(text.encode())))
                self.end_headers()
                self.wfile.write(text.encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # a cancelled client hangs up
        self.host = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, path, request):
        if path in ("/api/tags", "/api/ps"):
            listed = [{"model": name, "digest": f"digest-of-{name}", "size": len(name)} for name in self.models]
            listed = [each | self.listed.get(each["model"], {}) for each in listed]
            return 200, json.dumps({"models": listed if path == "/api/tags" else []})
        if path == "/api/show":
            shown = {"model_info": {}, "capabilities": self.models[request["model"]]}
            return 200, json.dumps(shown | self.shown.get(request["model"], {}))
        if path == "/api/pull":
            if self.pulled[-1].get("status") == "success":
                self.models[request["model"]] = ["completion"]
            return 200, "".join(json.dumps(step) + "\n" for step in self.pulled)
        if path == "/api/embed":
            vectors = [
                [text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"] for text in request["input"]
            ]
            return 200, json.dumps({"embeddings": vectors})
        self.chats.append(request)
        reply = self.reply(request)
        if isinstance(reply, tuple):
            return reply
        fields = {"content": reply} if isinstance(reply, str) else dict(reply)
        message = {"role": "assistant", "content": fields.pop("content"), "thinking": fields.pop("thinking", "")}
        if calls := fields.pop("calls", ()):
            message["tool_calls"] = [{"function": {"name": name, "arguments": arguments}} for name, arguments in calls]
        return 200, json.dumps({"message": message, "done": True, "done_reason": "stop"} | fields) + "\n"

    def hang(self, request):
        self.release.wait(30)
        return saying("Both")(request)

    def stop(self):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()


def calling(*calls):
    """A reply that makes these tool calls, each a name and its arguments."""
    return {"content": "", "calls": calls}


def submit(verdict, *ids, **fields):
    return "submit", {"verdict": verdict, "ids": list(ids), "why": "As the code shows."} | fields


def note_of(request):
    """The ref of the note that a conversation is about."""
    return re.match(r"=== (\S+)", request["messages"][1]["content"])[1]


def claims_of(request):
    """The first line of each claim of a conversation, by its id."""
    rows = re.findall(r"^\[(c\d.*?)\] \d+\|(?:- )?(.*)", request["messages"][1]["content"], re.M)
    return {short_id: text for ids, text in rows for short_id in re.sub("“.*?”", "", ids).split()}


def turn_of(request):
    """How many times the model has answered in this conversation."""
    return sum(message["role"] == "assistant" for message in request["messages"])


def shrugging(request):
    return calling(submit("uncheckable", *claims_of(request)))


def auditing(request, but=()):
    """Right on every claim of the trial's project, `but` those with some labels, which it calls the opposite."""
    from reviewer.local_reader.trial import labels

    calls = []
    for short_id, text in claims_of(request).items():
        label = labels().get(text, "uncheckable")
        verdict = label if label not in but else "holds" if label == "wrong" else "wrong"
        calls.append(submit(verdict, short_id, evidence=[{"path": "ferry/config.py", "line": 1}] * (text in labels())))
    return calling(*calls)
