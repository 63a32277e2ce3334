"""Say which layer is at fault for a wrong answer: the memories, retrieval, or the answer itself."""

from typing import Literal, NamedTuple

from reviewer.memory.model import Memory
from reviewer.search.ask import Recall, Reply

Layer = Literal["bank", "retrieval", "answer", "none"]


class Diagnosis(NamedTuple):
    layer: Layer
    message: str

    @property
    def place(self) -> str:
        """Return the layer as the user knows it."""
        return "memories" if self.layer == "bank" else self.layer


def diagnose(recall: Recall, reply: Reply, expected: Memory, now: float, answer: str | None = None) -> Diagnosis:
    """Return the first layer that keeps the expected memory from being the answer."""
    ref, refs = expected.ref, [row.ref for row in reply.rows]
    row = reply.rows[refs.index(ref)] if ref in refs else None
    about_now = reply.view in ("current", "neutral")
    if about_now and (not expected.current or expected.expired(now)):
        state = "expired" if expected.current else expected.state
        return Diagnosis("bank", f"{ref} is {state}, so it is not offered as true. If it is true, restore or edit it.")
    if row:
        rivals = list(row.disputed_by)
    else:
        rivals = [top.ref for top in reply.rows[:3] if recall.conflict_between(expected, top.memory)]
    if rivals:
        return Diagnosis(
            "bank", f"{ref} and {rivals[0]} conflict, and both are still current. Contradict the wrong one."
        )
    if reply.view == "historical" and expected.current and refs[:1] != [ref]:
        return Diagnosis("bank", f"The question is about the past, but {ref} is still {expected.state}. Supersede it.")
    if row is None or (refs[0] != ref and reply.view != "transition"):
        place = f"ranks it {refs.index(ref) + 1}, below {refs[0]}" if row else "does not find it"
        return Diagnosis(
            "retrieval", f"{ref} is in order, but search {place}. Put the question's words in its description."
        )
    if answer is not None:
        from reviewer.search.answer import cited, warnings

        if ref not in cited(answer, reply) or warnings(answer, reply):
            return Diagnosis(
                "answer", f"{ref} was the first row, and the answer does not keep to it. Try another model."
            )
    return Diagnosis("none", f"{ref} comes first. If the agent still answers wrongly, the fault is in its answer.")
