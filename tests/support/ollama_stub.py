"""An HTTP server that speaks enough of Ollama's protocol to give any reply, good or faulty."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def verdict(relation, **changes):
    fields = {"only_in_a": [], "only_in_b": [], "claim_a": "A1", "claim_b": "B1", "reason": "So it seems."}
    return json.dumps(fields | {"relation": relation} | changes)


def claims_in(request):
    notes = json.loads(request["messages"][1]["content"])
    return [list(notes[label]["claims"].values()) for label in "AB"]


class OllamaStub:
    """`reply` takes a chat request. It returns the text, a dict of reply fields, or (status, raw body)."""

    def __init__(self):
        self.models = {"stub:latest": ["completion"]}
        self.reply = lambda request: verdict("coexist")
        self.chats = []
        self.paths = []
        self.release = threading.Event()
        stub = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                stub.paths.append(self.path)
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
            return 200, json.dumps({"models": listed if path == "/api/tags" else []})
        if path == "/api/show":
            return 200, json.dumps({"model_info": {}, "capabilities": self.models[request["model"]]})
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
        message = {"role": "assistant", "content": fields.pop("content")}
        return 200, json.dumps({"message": message, "done": True, "done_reason": "stop"} | fields) + "\n"

    def hang(self, request):
        self.release.wait(30)
        return verdict("coexist")

    def stop(self):
        self.release.set()
        self._server.shutdown()
        self._server.server_close()
