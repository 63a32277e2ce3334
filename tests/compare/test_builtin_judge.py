from pathlib import Path

import pytest
import yaml

from reviewer.compare.judge import BuiltinJudge
from reviewer.disk.cache import Cache
from reviewer.embeddings.store import Embeddings, attach_vectors
from reviewer.markdown.document import parse_document
from reviewer.memory.summary import summarise
from reviewer.settings import Settings
from reviewer.stash.notes import note_of

PAIRS = yaml.safe_load(Path(__file__).with_name("pairs.yaml").read_text(encoding="utf-8"))


def judge(embeddings, *texts):
    notes = []
    for number, text in enumerate(texts):
        title, bar, body = text.partition(" | ") if not text.startswith("|") else ("", "", "")
        text = f"---\ndescription: {title}\n---\n{body}" if bar else text
        notes.append(note_of(summarise(str(number), text.encode()), parse_document(text)))
    attach_vectors(embeddings, notes)
    return BuiltinJudge(embeddings).judge(*notes)


@pytest.fixture(params=["model", "words alone"])
def either(request):
    if request.param == "model":
        return request.getfixturevalue("embeddings")
    return Embeddings(Settings(embeddings="lexical"), Cache(None, "test"))


CONFLICTS = [
    ("The cache holds 512 MB.", "The cache holds 2 GB."),
    ("The timeout is 30 seconds.", "The timeout is 30 minutes."),
    ("We run Postgres 15.4.", "We run Postgres 16.1."),
    ("The freeze ends on 2026-03-01.", "The freeze ends on 2026-04-01."),
    ("Logs are written to /var/log/app.", "Logs are written to /srv/logs."),
    ("The linter runs with `--strict` in the pipeline.", "The linter runs with `--lenient` in the pipeline."),
    ("Deploys go out on Tuesdays.", "Deploys go out on Thursdays."),
    ("The worker retries failed jobs.", "The worker does not retry failed jobs."),
    ("The gateway caches access tokens.", "The gateway no longer caches access tokens."),
    ("Response compression is enabled.", "Response compression is disabled."),
    ("Use pnpm for installs.", "Use npm for installs."),
    ("The project uses PostgreSQL.", "The project uses MySQL."),
    ("Ines prefers short commit messages.", "Ines prefers long commit messages."),
    ("Mobile app deploys go out on Tuesdays.", "Mobile app deploys moved to Thursdays."),
    ("The default branch is master.", "The default branch is main."),
    ("The billing team is led by Ines Duarte.", "The billing team is led by Noor Haddad."),
    ("Ines Duarte trained in the port of Lisbon.", "Ines Duarte trained in the port of Bergen."),
    ("I really like table tests.", "I used to like table tests, but not any more."),
    ("| name | port |\n|---|---|\n| api | 80 |", "| name | port |\n|---|---|\n| api | 8080 |"),
    ("Staging uses 5432 and the pooler uses 6543.", "Staging uses 6543 and the pooler uses 5432."),
    ("Priya owns the payments integration.", "Marcus owns the payments integration."),
    ("Hana is the release manager. She signs off deploys.", "Tomasz is the release manager. He signs off deploys."),
    ("The nightly job deletes the staging tables.", "The nightly job keeps the staging tables."),
    ("The certificates are renewed every month by certbot.", "Certbot renews the certificates every week."),
    ("Search results are sorted by relevance by default.", "By default, search results are sorted by date."),
    ("The default branch of the repo is `master`.", "In the repo the default branch is now `main`."),
    ("The Helm chart for the API is in `deploy/api`.", "The API's Helm chart now lives in `infra/api`."),
    ("Migrations run when the app starts.", "Migrations are not run at app start."),
    ("Mail is sent through SendGrid.", "We no longer use SendGrid; mail is sent through Postmark."),
    ("로그는 30일 동안 보관한다.", "로그는 90일 동안 보관한다."),
    ("배포는 화요일에 진행한다.", "배포는 목요일에 진행한다."),
    ("ログの保存期間は30日です。", "ログの保存期間は90日です。"),
]
BOTH_TRUE = [
    ("The zenlu importer keeps its logs for 5 days.", "The zenwim gateway keeps its logs for 6 days."),
    ("Alerts from the nixka service go to the nixfo channel.", "Alerts from the nixwim index go to the omfo channel."),
    (
        "Tests of the tulgar service replace banque with a fake. Alerts from the tulgar service go to zenka.",
        "Tests of the tultul queue replace caykari with a fake. Alerts from the tultul queue go to tulcay.",
    ),
    ("Staging uses 5432.", "Production uses 6543."),
    ("The timeout is 30 seconds in staging.", "The timeout is 30 seconds in production."),
    ("The read timeout is 5 seconds.", "The write timeout is 30 seconds."),
    ("Ines likes short functions.", "Ines likes long names."),
    ("The project uses Redis.", "The project uses Docker."),
    ("The importer supports JSON.", "The importer supports YAML."),
    ("Ivo commutes to the Lisbon office.", "Ivo painted the Lisbon office."),
    ("The importer supports CSV.", "The importer supports Parquet."),
    ("I spent $12 on lunch.", "I spent $19 on lunch."),
    ("Project-1 is deployed on Mondays.", "Project-12 is deployed on Fridays."),
    ("The gateway calls the ledger.", "The ledger calls the gateway."),
    ("# Staging\n\nThe port is 5432.", "# Production\n\nThe port is 6543."),
    ("Two things to note:\n- Caches are per host.", "Three things to note:\n- Queues are durable."),
    ("`a_test.go` uses `package engine` (not `engine_test`).", "`b_test.go` uses `package engine_test`."),
    ("The autoscaler keeps at least 2 web replicas.", "The autoscaler keeps at most 20 web replicas."),
    ("Uploads must be at least 1 KB.", "Uploads can be up to 50 MB."),
    ("The EU cluster has 12 nodes.", "The US cluster has 20 nodes."),
    ("The API returns 404 for an unknown order.", "The API returns 409 for a duplicate order."),
    ("Hana reviewed the mail service.", "Tomasz reviewed the mail service."),
    ("Shared runners build the docs.", "Dedicated runners build the docs."),
    ("운영 서버는 8080 포트를 쓴다.", "개발 서버는 9090 포트를 쓴다."),
    ("승선권에는 성을 먼저 쓴다.", "태풍 경보가 내려지면 예약을 취소한다."),
    ("Релиз выходит по четвергам.", "Логи хранятся в облаке."),
]


@pytest.mark.parametrize(("a", "b"), CONFLICTS)
def test_another_value_for_the_same_thing_is_a_conflict_in_either_order(either, a, b):
    assert judge(either, a, b).relation == judge(either, b, a).relation == "conflict"


@pytest.mark.parametrize(("a", "b"), BOTH_TRUE)
def test_look_alikes_that_are_both_true_are_left_alone(either, a, b):
    assert judge(either, a, b).relation == judge(either, b, a).relation == "none"


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("The environment overrides the config file.", "The config file overrides the environment."),
        ("Hotfixes branch from the release tag. They are urgent.", "Hotfixes branch from `main`. They are urgent."),
        ("Mail is sent at least once. Ids are logged.", "Mail is sent at most once. Ids are logged."),
        ("Oksana approves all orders over $5,000.", "Orders over $5,000 are approved by Rui."),
        ("The chat widget loads on every page.", "The chat widget loads only on the pricing page."),
        ("The cache is shared between branches. It is pruned.", "Each branch has a cache of its own. It is pruned."),
        ("The updater verifies the signature. It reboots.", "The updater skips the signature check. It reboots."),
        ("Ines uses tabs for indentation in Go, and spaces in Python.", "Ines uses tabs for indentation in Python."),
        ("The drop is emptied daily. Partners upload with key authentication.",
         "Partners upload to the drop with password authentication. It is emptied daily."),
    ],
)  # fmt: skip
def test_a_changed_fact_that_no_rule_can_name_is_still_no_duplicate(either, a, b):
    assert "duplicate" not in (judge(either, a, b).relation, judge(either, b, a).relation)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("A user may have no more than 5 API keys.", "A user may have at most five API keys."),
        ("The seed script refuses to run on a remote host.", "The seed script will not run on a remote host."),
        ("Customer data must stay in the EU.", "Customer data may not leave the EU."),
        ("Audit logs are kept for 30 days.", "Audit logs are deleted after 30 days."),
    ],
)
def test_one_fact_told_from_both_sides_is_no_conflict(either, a, b):
    assert "conflict" not in (judge(either, a, b).relation, judge(either, b, a).relation)


def test_only_a_word_for_word_duplicate_is_sure(either):
    note = "Facilities issues the parking permits."
    quoted, reworded = (
        judge(either, note, other)
        for other in (f"{note} They are free.", "The parking permits are issued by facilities.")
    )
    assert (quoted.relation, quoted.unsure, reworded.relation, reworded.unsure) == (
        "duplicate",
        False,
        "duplicate",
        True,
    )


def test_an_overlap_is_ranked_lower_where_the_rest_is_on_one_matter(embeddings):
    shared = "Old devices get an upgrade screen. "
    rests = (
        "The app supports Android 9 and later.",
        "Minimum supported Android version for the app is 11.",
        "Ana wrote it.",
    )
    close, apart = (judge(embeddings, shared + rests[0], shared + other) for other in rests[1:])
    assert close.relation == apart.relation == "overlap" and close.confidence < apart.confidence


@pytest.mark.parametrize("more", [", except on Fridays", " and emails the owner afterwards", " within 5 minutes"])
def test_a_note_that_says_a_little_more_has_a_claim_of_its_own(either, more):
    assert judge(either, "The bot merges green pull requests.", f"The bot merges green pull requests{more}.").only_b


def test_notes_in_other_words_are_mostly_judged_right_and_never_lose_a_fact(embeddings):
    expected = {"reworded": "duplicate", "subsumed": "duplicate", "changed": "conflict", "opposed": "conflict"}
    said = [(expected.get(kind), judge(embeddings, *pair).relation) for kind in PAIRS for pair in PAIRS[kind]]
    assert not [each for each in said if each[0] != each[1] and each[1] in ("duplicate", "conflict")]
    assert sum(truth == relation for truth, relation in said) >= 0.8 * sum(bool(truth) for truth, _ in said)
