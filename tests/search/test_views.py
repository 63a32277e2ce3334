import pytest

from reviewer.search.views import read_question

QUESTIONS = {
    "current": [
        "Which port do we use now?",
        "What is the latest deploy day?",
        "Is Ines still on call?",
        "Which port do we use now, not before?",
        "Not the old value: which port is it?",
        "I don't want the previous answer. What is the port?",
        "Ignore what it used to be. Which port?",
        "현재 배포 요일은?",
        "예전 말고 지금 포트가 뭐야?",
        "What is the port after the latest change?",
    ],
    "historical": [
        "Which port did we use before?",
        "What was the deploy day before the last change?",
        "Where did Ines use to live?",
        "Who was previously on call?",
        "What was the original port?",
        "What didn't I like before?",
        "Not the current one: what was the port?",
        "Which database did we run until it was replaced?",
        "What was the port back then?",
        "Give me the superseded value of the port.",
        "What was the earlier goal?",
        "Before the update, what was the port?",
        "What was the port prior to the current one?",
        "What did we use for CI before Buildkite?",
        "Who owned billing before Noor took over?",
        "Before we lowered it, how big was the pool?",
        "Which region were we in until recently?",
        "What's the second most recent value of the port?",
        "Who preceded Noor as the owner?",
        "What did the notes once say about the port?",
        "What are my old preferences?",
        "예전 배포 요일은?",
        "지금 말고 이전 포트는?",
        "바뀌기 전에는 며칠이었지?",
        "What was the port?",
    ],
    "transition": [
        "How did the deploy day change?",
        "What replaced the VPN?",
        "Why did we switch from Redis?",
        "Show the history of the port",
        "What was the port before, and what is it now?",
        "Has the port changed?",
        "배포 요일이 어떻게 바뀌었어?",
        "포트 변경 이력",
    ],
    "neutral": [
        "Which port does staging use?",
        "What do I run before a commit?",
        "Which tool is used to build?",
        "Who has the key to the Old Harbour office?",
        "What does `--current` do?",
        "How old is the cache?",
        "How long are older logs kept?",
        "What runs once a day?",
        "배포 전에 뭘 실행해?",
        "Who is the original publisher of the book?",
        "Where was Ines born?",
        "How do I change the port?",
    ],
}


@pytest.mark.parametrize(("view", "question"), [(view, each) for view in QUESTIONS for each in QUESTIONS[view]])
def test_rules_read_the_time_that_a_question_asks_about(view, question):
    assert read_question(question).view == view


def test_the_words_about_time_are_not_searched_for():
    assert read_question("What was the port before the latest change?").subject.endswith("the port ?")
