"""The `akm` command line: its index, and its own queue of proposals."""

import json
import os
import re
import subprocess
from functools import cached_property
from pathlib import Path
from typing import Any

from reviewer.errors import Refused, cause_of
from reviewer.hosts.host import HostProposal

_TIMEOUT_SECONDS = 300
_RETIRING_PASS = "consolidate-pair"
_FOLDERS = {"memory": "memories", "knowledge": "knowledge", "lesson": "lessons"}


class AkmProgram:
    def __init__(self, executable: str, root: Path) -> None:
        self._executable = executable
        self._root = root

    @cached_property
    def version(self) -> str:
        try:
            return self._call("--version").strip()
        except Refused:
            return ""

    def checks_staleness(self) -> bool:
        """Tell whether this akm refuses a stale proposal and never deletes a memory. That is so from 0.9 on."""
        return self.is_at_least(0, 9)

    def is_at_least(self, *version: int) -> bool:
        return tuple(map(int, re.findall(r"\d+", self.version)[:3])) >= version

    def run(self, *words: str) -> Any:
        output = self._call(*words, "--format", "json")
        try:
            return json.loads(output)
        except ValueError:
            raise Refused(f"`akm {' '.join(words[:2])}` did not print JSON. Run it yourself to see why.") from None

    def pending(self) -> list[HostProposal]:
        try:
            return list(map(self._proposal, self.run("proposal", "list", "--detail", "full")["proposals"]))
        except (LookupError, TypeError, AttributeError):
            raise Refused(
                f"akm {self.version} lists its proposals in an unknown form. Use akm to decide them."
            ) from None

    def accept(self, proposal_id: str) -> None:
        self.run("proposal", "accept", _checked(proposal_id))

    def reject(self, proposal_id: str, reason: str) -> None:
        self.run("proposal", "reject", _checked(proposal_id), "--reason", reason, "--yes")

    def _proposal(self, listed: Any) -> HostProposal:
        path, source, payload = self._target(listed), str(listed["source"]), listed["payload"]
        proposal = HostProposal(str(listed["id"]), path, source, str(listed["createdAt"]), str(payload["content"]))
        if source == _RETIRING_PASS or listed.get("retirement"):
            why = listed.get("retirement") or {}
            reason = f"It keeps {why['successorRef']}. {why.get('judgeReason', '')}" if "successorRef" in why else ""
            return proposal._replace(content=None, archives=(_twin_of(path),), reason=reason.strip()[:400])
        origins = [listed["promotionSource"]] if listed.get("promotionSource") else []
        if source == "consolidate" and self.is_at_least(0, 9, 17):
            origins = origins or (payload.get("frontmatter") or {}).get("xrefs", [])[-1:]
        origin = _path_of(origins[0]) if origins else None
        is_promotion = origin and origin != path and origin.startswith("memories/")
        return proposal._replace(archives=(origin, _twin_of(origin))) if origin and is_promotion else proposal

    def _target(self, proposal: Any) -> str:
        if path := _path_of(proposal["ref"]):
            return path
        target = self.run("proposal", "diff", _checked(proposal["id"]))["targetPath"]
        return os.path.relpath(os.path.realpath(target), self._root).replace(os.sep, "/")

    def _call(self, *words: str) -> str:
        # Each version reads one of the two.
        environment = {**os.environ, "AKM_STASH_DIR": str(self._root), "AKM_BUNDLE_DIR": str(self._root)}
        name = f"`akm {' '.join(words[: 1 + (words[0] == 'proposal')])}`"
        try:
            done = subprocess.run(
                [self._executable, *words],
                env=environment,
                cwd=self._root,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIMEOUT_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise Refused(f"{name} could not run: {cause_of(error)}. Check the akm install.") from None
        if done.returncode:
            raise Refused(f"{name} failed: {_complaint(done.stderr) or f'exit {done.returncode}'}")
        return done.stdout


def _path_of(link: object) -> str | None:
    """Return the file that one of akm's refs means, such as `memory:x` or `memories/x`. None for another kind."""
    ref = str(link).rpartition("//")[2]
    kind, colon, name = ref.partition(":")
    if colon and kind in _FOLDERS:
        return f"{_FOLDERS[kind]}/{name}.md"
    return f"{ref}.md" if ref.partition("/")[0] in _FOLDERS.values() else None


def _twin_of(path: str) -> str:
    return f"{path.removesuffix('.md')}.derived.md"


def _checked(proposal_id: str) -> str:
    """Return a proposal's id, or refuse one that akm's command line could take for an option."""
    if not re.fullmatch(r"\w[\w-]*", proposal_id):
        raise Refused(f"akm gave the proposal id {proposal_id!r}, which is not one. Use akm to decide it.")
    return proposal_id


def _complaint(stderr: str) -> str:
    """Return the error message in what akm printed."""
    try:
        report = json.JSONDecoder().raw_decode(stderr[stderr.index("{") :])[0]
        return f"{report['error']} {report.get('hint', '')}".strip()
    except (ValueError, LookupError):
        return stderr.strip()[-300:]
