import codecs

import pytest

from reviewer.errors import Refused
from reviewer.markdown.limits import MAX_FILE_BYTES
from reviewer.memory.dates import age, day, end_of, parse_date
from reviewer.memory.refs import ref_of_link
from reviewer.memory.summary import summarise
from tests.support.stashes import only

CLEAN = (
    "---\ndescription: Café hours\nobserved_at: 2026-03-14\nbeliefState: contradicted\n"
    "contradictedBy:\n  - memory:other\n---\nThe café closes at 15:00.\n"
)
AS_SAVED = {
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 3).encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 big-endian": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "windows-1252": CLEAN.encode("cp1252"),
    "blank line first": ("\n" + CLEAN).encode(),
    "space after the fences": CLEAN.replace("---\n", "--- \n").encode(),
    "dots as closer": CLEAN.replace("---\nThe", "...\nThe").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "another case": CLEAN.replace("contradicted\n", "Contradicted\n").encode(),
    "comment after a value": CLEAN.replace("contradicted\n", "contradicted  # by Ines\n").encode(),
    "quoted": CLEAN.replace("contradicted\n", '"contradicted"\n').encode(),
    "lone string for a list": CLEAN.replace("\n  - memory:", " memory:").encode(),
    "flow list": CLEAN.replace("\n  - memory:other", " [memories/other]").encode(),
    "deep list": CLEAN.replace("  - ", "    - ").encode(),
    "date with slashes": CLEAN.replace("2026-03-14", "2026/03/14").encode(),
    "date in words": CLEAN.replace("2026-03-14", "March 14, 2026").encode(),
    "date with dots": CLEAN.replace("2026-03-14", "14.03.2026").encode(),
    "date in Korean": CLEAN.replace("2026-03-14", "2026년 3월 14일").encode(),
}


@pytest.mark.parametrize("layout", ["akm", "plain"])
@pytest.mark.parametrize("variant", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one_and_takes_a_lock_and_an_undo(
    stash, open_review, variant, layout
):
    stash.write("Öffnung 시간", AS_SAVED[variant])
    review = open_review(layout=layout)
    memory = only(review.memories())
    assert (memory.state, memory.description, memory.contradicted_by) == ("contradicted", "Café hours", ("other",))
    assert (day(memory.since), memory.problems) == ("2026-03-14", ())
    assert review.body(memory).strip() == "The café closes at 15:00."
    review.lock(memory)
    locked = only(open_review(layout=layout).memories())
    assert (locked.hot, locked.seal, locked.state, locked.text_hash) == (
        True,
        "intact",
        "contradicted",
        memory.text_hash,
    )
    assert locked.misread == ()
    review.undo()
    assert stash.path("Öffnung 시간").read_bytes() == AS_SAVED[variant]


@pytest.mark.parametrize(
    "text",
    ["use this: always", "PR #34 failed", "`make` runs it", "[WIP] thing", "[/]", "*bold* claim", "!important rule",
     '"quoted" and more', "ends with a colon:", "@ines said so", "{a: b} is a map", "\x1b[31mred"],
)  # fmt: skip
def test_an_unquoted_description_is_read_as_its_writer_meant(stash, open_review, text):
    stash.write("a", f"---\ndescription: {text}\ntags:\n  - x\n---\nBody\n")
    review = open_review()
    assert (review.memory("a").description, review.memory("a").tags) == (text, ("x",))
    review.lock("a")
    assert (review.memory("a").description, review.memory("a").hot) == (text, True)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 29))
AMBIGUOUS = {
    "is unknown": b"---\nbeliefState: maybe\n---\nx",
    "no closing": b"---\nbeliefState: active\nBody",
    "second header": b"---\ntitle: x\n---\n\n---\nbeliefState: contradicted\n---\nx",
    "twice": b"---\nbeliefState: active\nbeliefState: archived\n---\nx",
    "cannot be read near line": b"---\ntags: [a, b\nbeliefState: active\n---\nx",
    "encoding is unclear": "The café is naïve ".encode() + b"\xe9 and so on",
    "NUL": b"\x00\x00\x00\x01binary\x00\x00",
    "over 64 KB": b"---\na: " + b"x" * 70_000 + b"\n---\nx",
    "nested over": b"---\na: " + b"[" * 40 + b"]" * 40 + b"\n---\nx",
    "nest": b"---\na: " + b"[" * 30_000 + b"\n---\nx",
    "aliases": f"---\n{ALIASES}---\nx".encode(),
    "over 8 MB": b"x" * (MAX_FILE_BYTES + 1),
}


@pytest.mark.parametrize("cause", AMBIGUOUS)
def test_an_ambiguous_file_is_listed_with_its_cause_and_stops_nothing(stash, scanned, cause):
    stash.write("odd", AMBIGUOUS[cause])
    stash.add_conflict()
    review = scanned()
    assert review.memory("odd").state == "unknown"
    assert cause in only(review.memory("odd").problems)
    assert len(review.proposals()) == 1
    assert ("unreadable", "odd") in [(problem.kind, problem.ref) for problem in review.check()]


@pytest.mark.parametrize(
    ("written", "cause"), [("2026-13-45", "not a date"), ("2026-02-30", "not a date"), ("01/02/2026", "day/month")]
)
def test_an_impossible_or_ambiguous_date_is_named_and_not_used(written, cause):
    memory = summarise("a", f"---\nobserved_at: {written}\nupdated: 2026-05-05\n---\nx".encode())
    assert cause in only(memory.problems)
    assert (memory.state, day(memory.since)) == ("active", "2026-05-05")


def test_a_file_without_a_header_is_active_and_described_by_its_first_line():
    memory = summarise("a", b"# Deploys\n\n---\n\nOn Thursdays.\n\n---\n")
    assert (memory.state, memory.hot, memory.description) == ("active", False, "Deploys")


@pytest.mark.parametrize("link", ["memory:a/b", "memories/a/b", "stash//memories/a/b", "origin//memory:a/b", "a/b.md"])
def test_every_spelling_of_a_ref_is_read(link):
    assert ref_of_link(link) == "a/b"


def test_scopes_are_read_flat_or_nested():
    flat, nested = (
        summarise("a", f"---\n{keys}\n---\nx".encode()) for keys in ("scope_user: ines", "scope:\n  user: ines")
    )
    assert flat.scope == nested.scope == "user=ines"


def test_dates_mind_zones_and_whole_days():
    assert parse_date("2026-03-14T02:00:00+02:00") == parse_date("2026-03-14")
    assert parse_date("2026-03-14T23:59:00Z") < end_of("2026-03-14") < parse_date("2026-03-15")
    assert age(parse_date("2026-03-14"), parse_date("2026-03-17")) == "3d"


@pytest.mark.parametrize(
    ("text", "codec"),
    [("배포는 목요일에 한다", "cp949"), ("デプロイは木曜日に行う。", "sjis"), ("数据库端口是5432，周四部署。", "gbk"),
     ("Порт базы данных равен 5432", "cp1251"), ("Zoë owns it.", "cp1252"), ("It’s – fine at 20 °C", "cp1252"),
     ("a +AGE- b ~{ab~}", "ascii")],
)  # fmt: skip
def test_a_legacy_encoding_is_read_and_kept_through_a_lock(stash, open_review, text, codec):
    stash.write("a", text.encode(codec))
    review = open_review(layout="plain")
    review.lock("memories/a")
    assert (review.body("memories/a"), review.memory("memories/a").problems) == (text, ())
    assert stash.path("a").read_bytes().endswith(text.encode(codec))


@pytest.mark.parametrize("header", ["", "---\nname: deploy\ndescription: about the deploy\n---\n"])
def test_too_few_letters_to_tell_the_encoding_by_are_a_named_problem(header):
    assert "encoding is unclear" in only(summarise("a", f"{header}Deploy day: 火曜\n".encode("sjis")).problems)


def test_a_fault_of_ours_on_one_file_is_a_problem_of_that_file():
    assert "ZeroDivisionError" in only(summarise("a", b"A fact.", lambda document: 1 / 0).problems)


def test_a_mark_never_changes_how_a_short_note_is_read(stash, open_review):
    text = "Η βάση δεδομένων τρέχει.\n"
    stash.write("a", text.encode("cp1253"))
    stash.add("the-other-note", "Newer.")
    review = open_review()
    review.supersede("a", by="the-other-note")
    review.lock("a")
    assert (review.body("a"), review.memory("a").problems) == (text, ())
    review.undo(), review.undo()
    assert stash.path("a").read_bytes() == text.encode("cp1253")


def test_a_damaged_note_that_a_mark_would_make_unreadable_is_refused(stash, open_review):
    stash.write(
        "a", b"\xad--\r\nDue D\x9dte" + b"\x1f" * 7 + b"\0\0\1\0\0\0\0\0By:\r\n  m- mory:a\r\nd:> \n\r  x\r\n---\r\n"
    )
    before = stash.snapshot()
    with pytest.raises(Refused, match="a.md: .*Save it as UTF-8"):
        open_review().lock("a")
    assert stash.snapshot() == before
