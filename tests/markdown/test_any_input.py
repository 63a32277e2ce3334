"""The parsers take any text. The alphabets spell real words, since random letters reach few of the rules."""

from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from reviewer.errors import Refused, Unreadable
from reviewer.hosts.claude_code.index import Index
from reviewer.markdown.document import parse_document, read_document
from reviewer.markdown.splice import with_fields
from reviewer.memory.summary import summarise
from reviewer.text import lexicon
from reviewer.text.tokens import tokenise


def texts(words, separators):
    word = st.sampled_from(words).flatmap(lambda each: st.sampled_from([each, each, each.title(), each.upper()]))
    return st.lists(st.tuples(word, st.sampled_from(separators)).map("".join), max_size=12).map("".join)


VALUES = [
    *sorted(lexicon.NUMBER_WORDS)[:12],
    *"one time 5 1,000 2.5k v1.2 9pm $3 ms days up to every a line can't".split(),
]
HEADER = (
    """--- +++ { } [ ] description beliefState tags supersededBy archived Due 2026-03-14 &a *a | " ' # = ? é""".split()
)
INDEX = "- * [Title] (a.md) (<b c.md>) (../x.MD#top) ``` — hook # ( [ **".split()


@settings(max_examples=300)
@given(texts(VALUES, [" ", " ", "-", ". ", ""]))
@example("Send one One-Time Password per login.")
def test_values_are_read_from_any_sentence(text):
    assert all(0 <= token.start <= token.end <= len(text) for token in tokenise(text))


@settings(max_examples=300)
@given(st.sampled_from(["---\n{}\n---\nBody", "+++\n{}\n+++\n", "{}"]), texts(HEADER, [" ", ": ", "\n", "\n  - ", ""]))
def test_any_header_is_read_or_named_and_takes_a_mark_or_refuses_it(frame, header):
    data = frame.format(header).encode()
    assert "Reading it failed" not in " ".join(summarise("a", data).problems)
    with suppress(Unreadable, Refused):
        before = read_document(data)
        after = parse_document(with_fields(before, {"beliefState": "archived"}).text)
        assert (after.scalar("beliefState"), after.body) == ("archived", before.body)


@given(texts(INDEX, [" ", "", "\n", "\r\n"]))
def test_any_index_keeps_its_bytes_and_gives_up_each_entry(text):
    index = Index("MEMORY.md", text.encode(), lambda link: link.target)
    assert index.encode() == text.encode()
    for entry in index.entries():
        index.remove(entry.ref)
    assert index.entries() == []
