"""Put locked claims back into a body. Each step is tried on a copy, and kept only if it harms no other claim."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from reviewer.ledger.claim_locks import claims_holding, lock_for, lock_key, missing_from, placed, spans_of
from reviewer.ledger.marks import SealedClaim
from reviewer.markdown.claims import Claim, flat
from reviewer.markdown.diff import LineMatcher
from reviewer.markdown.edits import with_claims
from reviewer.markdown.sections import without_heading
from reviewer.markdown.structure import Block, Span, place_key
from reviewer.writes.restoring.insertion import insertions
from reviewer.writes.restoring.rewording import is_alike, rewordings_of
from reviewer.writes.restoring.version import BodyVersion, Gap, gap_around

_SAYS_SOMETHING = re.compile(r"[^\W\d_]")
_TAG = re.compile(r"</?(?:del|s|strike)>")


def with_claims_back(body: str, locks: list[SealedClaim], earlier: str = "") -> str:
    """Return `body` with these locks holding again, as far as that can be done.

    `earlier` is the last version in which they held. It tells where each claim stood among its neighbours, and
    which text is the agent's version of it. Without it, a claim is added to its place and nothing is taken out.
    """
    restorer = _Restorer(body, [placed(lock, earlier) for lock in locks], earlier)
    return restorer.restored()


class _Restorer:
    def __init__(self, body: str, locks: list[SealedClaim], earlier: str) -> None:
        self._now, self._earlier = BodyVersion(body), BodyVersion(earlier)
        self._positions = {lock: index for lock in locks if (index := self._earlier.index_of(lock)) is not None}
        self._locks = sorted(locks, key=lambda lock: self._positions.get(lock, len(earlier)))

    def restored(self) -> str:
        self._restore_deleted_lines()
        for lock in self._missing():
            self._restore_place(lock)
        for lock in reversed(self._missing()):  # children first, since a parent stays while anything is under it
            self._cut_displaced_copy(lock)
        self._restore_deleted_lines()
        self._restore_missing()
        if self._missing():
            self._restore_above_open_block()
        return self._now.body

    def _restore_missing(self) -> str:
        for lock in self._locks:
            if not claims_holding(lock, self._now.body):
                self._restore(lock)
        return self._now.body

    def _missing(self) -> list[SealedClaim]:
        return missing_from(self._now.body, self._locks)

    def _adopt_first(self, bodies: Iterable[str], replaced: Iterable[str] = (), may_adopt: bool = False) -> bool:
        """Go on with the first body that mends a lock, and in which every other claim reads as it does now or did.

        The `replaced` texts may go. With `may_adopt`, other claims may come to stand under the restored text.
        """
        missing, allowed = set(self._missing()), Counter(replaced)
        for body in bodies:
            new = BodyVersion(body)
            if not set(missing_from(body, self._locks)) < missing or self._now.text_counts - new.text_counts - allowed:
                continue
            moved = {key[0] for key in self._now.key_counts - new.key_counts}
            arrived = new.key_counts - self._now.key_counts
            if may_adopt or all(key in self._earlier.key_counts for key in arrived if key[0] in moved):
                self._now = new
                return True
        return False

    def _restore_deleted_lines(self) -> None:
        """Write again, byte for byte, each run of deleted lines that held only locked claims and their places."""
        wanted: set[Block] = set()
        moved: set[Block] = set()
        for lock in self._missing():
            if block := self._earlier_block(lock):
                wanted.update([block, *block.ancestors()])
                if self._displaced_copy(lock) or self._is_reworded(lock):
                    moved.add(block)
        if not wanted:
            return
        locked = set(self._positions.values())
        blocked = set(moved)
        for index, claim in enumerate(self._earlier.claims):
            block = self._earlier.structure.block_at(claim.end - 1)
            is_step = block in wanted and block and self._earlier.structure.step_span(block) == (claim.start, claim.end)
            if block and index not in locked and not is_step:
                blocked.add(block)
        self._adopt_first([self._with_lines_of(wanted - blocked)])

    def _is_reworded(self, lock: SealedClaim) -> bool:
        index = self._positions[lock]
        return bool(rewordings_of(index, gap_around(index, self._earlier, self._now), self._earlier, self._now))

    def _with_lines_of(self, blocks: set[Block]) -> str:
        """Return the body with each deleted run of lines that lies wholly in these earlier blocks."""
        old, new = self._earlier.body.split("\n"), self._now.body.split("\n")
        structure, start = self._earlier.structure, 0
        is_wanted = []
        for line in old:
            block = structure.block_at(start)
            is_wanted.append(not line.strip() or (block in blocks and block is not None and start < block.end))
            start += len(line) + 1
        lines = []
        for tag, old_start, old_end, new_start, new_end in LineMatcher(old, new).get_opcodes():
            is_restored = tag == "delete" and all(is_wanted[old_start:old_end]) and any(old[old_start:old_end])
            lines += old[old_start:old_end] if is_restored else new[new_start:new_end]
        return "\n".join(lines)

    def _restore_place(self, lock: SealedClaim) -> None:
        """Where the claim is still there but a heading, parent or head above it was reworded, reword that back."""
        copy, old_block = self._displaced_copy(lock), self._earlier_block(lock)
        old, now = self._earlier.structure, self._now.structure
        block = copy and now.block_at(copy[1] - 1)
        if not block or not old_block or len(block.ancestors()) != len(old_block.ancestors()):
            return
        steps_before, steps_now = (Counter(place_key(map(version.step_of, version.blocks))) for version in (old, now))
        body, replaced = now.body, []
        for step, old_step in reversed(list(zip(block.ancestors(), old_block.ancestors(), strict=True))):
            key, old_key = place_key([now.step_of(step), old.step_of(old_step)])
            if key == old_key:
                continue
            if key in steps_before or steps_now[old_key] >= steps_before[old_key] or step.kind != old_step.kind:
                return
            (start, end), (old_start, old_end) = now.step_span(step), old.step_span(old_step)
            if step.kind == "item" and not is_alike(old.body[old_start:old_end], body[start:end]):
                return  # a fact of its own, which has come to stand where the parent was
            replaced.append(flat(body[start:end]))
            body = body[:start] + old.body[old_start:old_end] + body[end:]
        self._adopt_first([body], replaced)

    def _earlier_block(self, lock: SealedClaim) -> Block | None:
        index = self._positions.get(lock)
        return None if index is None else self._earlier.structure.block_at(self._earlier.claims[index].end - 1)

    def _displaced_copy(self, lock: SealedClaim) -> Span | None:
        """Return where the agent has moved or hidden the claim. A twin that was there before is no such copy."""
        if lock not in self._positions or claims_holding(lock, self._now.body):
            return None
        for claim in claims_holding(lock._replace(place=None), self._now.body):
            key = lock_key(lock_for(claim, self._now.body, "", 0))
            if self._now.key_counts[key] > self._earlier.key_counts[key] and not self._is_moved_twin(lock):
                return claim.start, claim.end
        hidden, hidden_before = (
            [span for span in spans_of(lock.text, version.body) if version.structure.hidden_around(span[0])]
            for version in (self._now, self._earlier)
        )
        return hidden[-1] if len(hidden) > len(hidden_before) else None

    def _is_moved_twin(self, lock: SealedClaim) -> bool:
        """Tell whether the remaining copies could all be twins of the locked claim, whose own places have changed."""
        return self._now.text_counts[lock.text] < self._earlier.text_counts[lock.text]

    def _cut_displaced_copy(self, lock: SealedClaim) -> None:
        span = self._displaced_copy(lock)
        if span is None:
            return
        body, structure = self._now.body, self._now.structure
        if hidden := structure.hidden_around(span[0]):
            self._now = BodyVersion(_without_hidden_copy(body, span, hidden, self._earlier))
            return
        block = structure.block_at(span[1] - 1)
        if block and structure.step_span(block) == span and any(other.parent is block for other in structure.blocks):
            return  # other claims stand under it, and would lose their meaning
        claim = next(claim for claim in self._now.claims if claim.start == span[0])
        cut = without_heading(body, claim) if claim.kind == "heading" else with_claims(body, [(claim, "")])
        if (self._now.key_counts - BodyVersion(cut).key_counts).total() == 1:
            self._now = BodyVersion(cut)

    def _restore(self, lock: SealedClaim) -> None:
        index, now = self._positions.get(lock), self._now
        if index is None:
            text, near = lock.code or lock.text, len(now.body)
        else:
            text, gap = self._earlier.claims[index].text, gap_around(index, self._earlier, now)
            if self._replace_rewording(index, gap) or self._adopt_first(self._among_its_sentences(index, gap)):
                return
            position = gap.written.start + min(index - gap.lost.start, len(gap.written))
            near = now.claims[position - 1].end if position else 0
        self._adopt_first(insertions(lock, text, now.structure, near))

    def _restore_above_open_block(self) -> None:
        """Write what is still missing above the fence or comment that has swallowed its place, or else at the top."""
        body = self._now.body
        code = (claim for claim in self._now.claims if claim.kind == "code")
        fences = [claim.start for claim in code if flat(claim.text) not in self._earlier.text_counts]
        comments = [start for start, end in self._now.structure.hidden if end == len(body)]
        start = body.rfind("\n", 0, min([*fences, *comments], default=0)) + 1
        for before, after in ((body[:start], body[start:]), ("", body)):
            written = _Restorer(before, self._locks, "")._restore_missing()
            if self._adopt_first([f"{written.rstrip()}\n\n{after}"], may_adopt=True):
                return

    def _replace_rewording(self, index: int, gap: Gap) -> bool:
        old, body = self._earlier.claims[index], self._now.body
        claims = [self._now.claims[number] for number in rewordings_of(index, gap, self._earlier, self._now)]
        if not claims:
            return False
        replaced = [flat(claim.text) for claim in claims]
        body = with_claims(body, [(claims[0], old.text), *((claim, "") for claim in claims[1:])])
        # An item keeps the children that its rewording had, but new claims must not come under an old heading.
        return self._adopt_first([body], replaced, may_adopt=old.kind != "heading")

    def _among_its_sentences(self, index: int, gap: Gap) -> Iterator[str]:
        """Yield the body with the claim beside a sentence of its own paragraph or item that is still there."""
        old, now = self._earlier, self._now
        claim = old.claims[index]
        before, after = gap.lost.start - 1, gap.lost.stop
        if before >= 0 and _share_block(old, old.claims[before], claim):
            end = now.claims[gap.written.start - 1].end
            yield now.body[:end] + old.body[old.claims[index - 1].end : claim.start] + claim.text + now.body[end:]
        if after < len(old.claims) and _share_block(old, old.claims[after], claim):
            start = now.claims[gap.written.stop].start
            yield now.body[:start] + claim.text + old.body[claim.end : old.claims[index + 1].start] + now.body[start:]


def _share_block(version: BodyVersion, one: Claim, other: Claim) -> bool:
    return version.structure.block_at(one.start) is version.structure.block_at(other.start)


def _without_hidden_copy(body: str, span: Span, hidden: Span, earlier: BodyVersion) -> str:
    """Cut a copy out of a comment or of struck text. Marks that were put around it alone go with it."""
    start, end = span
    rest = body[hidden[0] : start] + body[end : hidden[1]]
    opening, _, below = rest.partition("\n")
    is_remark = below and opening.startswith("<!--") and not any(text in flat(opening) for text in earlier.text_counts)
    if not _SAYS_SOMETHING.search(_TAG.sub("", below if is_remark else rest)):  # such as "<!-- no longer true"
        start, end = hidden
    elif body[end : end + 1] not in (" ", "\n"):  # the closing mark follows at once
        return body[:start].rstrip(" ") + body[end:]
    return with_claims(body, [(Claim(body[start:end], start, end, "", block=start), "")])
