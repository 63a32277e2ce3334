"""Copy a stable memory to `knowledge/`."""

import posixpath

from reviewer.errors import Refused
from reviewer.findings.finding import Finding
from reviewer.findings.proposal import Proposal
from reviewer.findings.remedies.remedy import Remedy, whole_memory
from reviewer.findings.state import CurrentState
from reviewer.markdown.splice import with_fields
from reviewer.memory.model import Memory
from reviewer.memory.refs import link_to
from reviewer.memory.states import CAPTURE_KEY, LINK_KEYS, STATE_KEY
from reviewer.memory.summary import PROMOTED_KEY
from reviewer.writes.plan import Plan


class Promote(Remedy):
    def resolve(self, finding: Finding, present: CurrentState) -> Proposal | None:
        memory = whole_memory(finding, present)
        return Proposal(finding, "promote", (memory,)) if memory and memory.current else None

    def add_to(self, plan: Plan, proposal: Proposal) -> None:
        memory = proposal.memories[0]
        path = promotion_path(memory)
        if plan.read(path) is not None:
            raise Refused(f"{path} is there already, and is not overwritten. Rename it, or edit it by hand.")
        document = plan.document(plan.host.path_of(memory.ref))
        fields: dict[str, str | list[str] | None] = dict.fromkeys(
            (STATE_KEY, CAPTURE_KEY, "inferenceProcessed", *LINK_KEYS.values())
        )
        expected = plan.host.header_for_new(memory.ref, memory.description)
        fields |= {key: value for key, value in expected.items() if not document.get(key)}
        if document.header.values.get("type") == "memory":
            fields["type"] = "knowledge"
        fields[PROMOTED_KEY] = link_to(memory.ref)
        plan.save(path, with_fields(document, fields))


def promotion_path(memory: Memory) -> str:
    return f"knowledge/{posixpath.basename(memory.ref)}.md"
