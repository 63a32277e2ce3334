"""A stand-in `akm` executable. It replies with what a test lays in its folder, and logs each call.

The replies have the shapes that akm 0.8.14 and 0.9.0 print. With REVIEWER_TEST_AKM_CAPTURES set to a folder
of captured output, `test_akm_captures.py` replays the real thing through it.
"""

import json
import sys

_SCRIPT = """#!{python}
import json, os, pathlib, sys
folder = pathlib.Path(__file__).parent
words = sys.argv[1:]
stash = pathlib.Path(os.environ["AKM_STASH_DIR"])
with open(folder / "calls", "a") as log:
    print(json.dumps({{"words": words, "bundle": os.environ["AKM_BUNDLE_DIR"]}}), file=log)
replies = json.loads((folder / "replies").read_text())
reply = replies.get(" ".join(words[:2])) or replies[words[0]]
for path, text in reply["writes"].items():
    (stash / path).parent.mkdir(exist_ok=True)
    (stash / path).unlink() if text is None else (stash / path).write_bytes(text.encode())
print(reply["text"], file=sys.stderr if reply["status"] else sys.stdout)
sys.exit(reply["status"])
"""


class AkmStandIn:
    def __init__(self, folder, version):
        folder.mkdir()
        self.folder, self.version, self.replies = folder, version, {}
        self.path = folder / "akm"
        self.path.write_text(_SCRIPT.format(python=sys.executable))
        self.path.chmod(0o755)
        self.reply("--version", version)
        self.reply("index", {"totalEntries": 1})
        self.reply("proposal list", {"totalCount": 0, "proposals": []})
        self.reply("proposal reject", {"ok": True})

    def reply(self, command, output, status=0, writes=None):
        text = output if isinstance(output, str) else json.dumps(output)
        self.replies[command] = {"text": text, "status": status, "writes": writes or {}}
        (self.folder / "replies").write_text(json.dumps(self.replies))

    def propose(self, path, content, created="2099-01-01T00:00:00.000Z"):
        folder, _, name = path.removesuffix(".md").partition("/")
        old_spelling = f"{'memory' if folder == 'memories' else folder}:{name}"
        ref = old_spelling if self.version < "0.9" else f"stash//{folder}/{name}"
        proposal = {
            "id": "1a2b-3c",
            "ref": ref,
            "source": "reflect",
            "createdAt": created,
            "payload": {"content": content},
        }
        self.reply("proposal list", {"totalCount": 1, "proposals": [proposal]})
        self.reply("proposal accept", {"ok": True}, writes={path: content})

    def calls(self, command):
        log = self.folder / "calls"
        every = map(json.loads, log.read_text().splitlines() if log.exists() else [])
        return [call for call in every if " ".join(call["words"]).startswith(command)]
