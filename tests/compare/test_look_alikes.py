"""Two spellings that differ are two facts, however alike they look."""

from hypothesis import given, settings
from hypothesis import strategies as st

from reviewer.text import guard
from tests.compare.test_builtin_judge import either, judge  # noqa: F401

LOOK_ALIKES = st.sampled_from(
    [
        ("http", "https"),
        ("-d", "-D"),
        ("C++", "C#"),
        ("^4.1.0", "~4.1.0"),
        ("10 MB", "10 Mb"),
        ("Config.yml", "config.yml"),
        ("user_id", "user_ids"),
        (">= 3", "> 3"),
        ("./build", "/build"),
        ("--force", "--force-with-lease"),
    ]
)
SENTENCES = st.sampled_from(["Use {} for the mirror.", "The sync job needs {}.", "Prefer {}, as agreed with Ops."])


@settings(max_examples=60)
@given(LOOK_ALIKES, SENTENCES, st.sampled_from(["{}", "`{}`"]), st.booleans())
def test_no_look_alike_is_a_sure_duplicate_or_passes_the_guard(either, pair, sentence, markup, turned):  # noqa: F811
    a, b = (sentence.format(markup.format(each)) for each in (pair[::-1] if turned else pair))
    verdict = judge(either, a, b)
    assert verdict.relation != "duplicate" or verdict.unsure
    assert guard.flags([a], b)
