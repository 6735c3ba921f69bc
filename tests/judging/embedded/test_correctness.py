"""Embedded correctness. Most rows are settled without the model; the last test uses the real one."""

import asyncio

import pytest

from judge import Judge, Rubric, score_dataset
from judge.evidence.evidence import Evidence
from judge.judging.embedded.correctness.assessment import score_correctness
from judge.judging.embedded.correctness.corrections import without_retracted
from judge.judging.embedded.scorer import Unreadable


def settled(output, reference, question="What should I know about it?"):
    async def no_model(pairs):
        raise AssertionError(f"The model was asked about {pairs}")

    references = reference if isinstance(reference, list) else [reference]
    return asyncio.run(score_correctness(Evidence(question, output, references, []), no_model))


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("5", "-5"),
        ("0.5", "5"),
        ("30 days", "90 days"),
        ("€5", "$5"),
        ("O-", "O+"),
        ("C#", "C++"),
        ("Vitamin C", "Vitamin A"),
        ("B", "A"),
        ("No", "Yes"),
        ("Yes, you can return it within 30 days.", "No, you cannot return it within 30 days."),
        ("Items can be returned within 90 days.", "Items can be returned within 30 days."),
        ("Hi!\n- It renews on 4 May\n- It costs $12", ["3 May", "2024-05-03"]),
    ],
)
def test_another_value_fails_whatever_the_overlap(output, reference):
    found = settled(output, reference)
    assert found.score < 0.15
    assert "where the reference" in found.reason


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("A", "A"),
        ("The answer is (b).", "B"),
        ("one thousand", "1,000"),
        ("3 May", "2024-05-03"),
        ("2 weeks", "14 days"),
        ("Your kidneys.", "kidney"),
        ("Sure! Yes, we do.", "Yes"),
        ("Dain", ["Thorin", "Dáin"]),
        ("<", "<"),
        ("東京タワー", "東京タワー"),
    ],
)
def test_another_spelling_passes(output, reference):
    assert settled(output, reference).score > 0.8


@pytest.mark.parametrize(
    ("output", "reference"),
    [
        ("", "Lima"),
        ("...", "Lima"),
        ("What should I know about it?", "Lima"),
        ("Quito, Lima or La Paz", "Lima"),
        ("Maybe Lima or Quito.", "Lima"),
        ("It takes 30 or 60 days.", "60 days"),
        ("A or B", "A"),
        ("Yes and no.", "Yes"),
    ],
)
def test_no_answer_or_several_do_not_commit(output, reference):
    assert settled(output, reference).grades["commits"].score == 0


def test_a_near_value_fails_and_ranks_above_a_far_one():
    assert settled("1950", "2017").score < settled("2016", "2017").score < 0.15
    assert settled("$2", "$100").score < settled("$99", "$100").score < 0.15


@pytest.mark.parametrize(
    "turn", ["Wait, that's wrong.", "Oops!", "Sorry, I miscounted.", "Correction:", "Actually, no."]
)
def test_only_the_corrected_answer_counts(turn):
    output = f"I count 12. So the total is 12. {turn} It is 14."
    assert settled(output, "14").score > 0.8
    assert settled(output, "12").score < 0.15


@pytest.mark.parametrize(
    "output",
    [
        "It is 12. Wait, let me check. Yes.",
        "It is Lima. Actually, it is one of the oldest capitals.",
        "Hold the button. Wait 10 seconds.",
        "It is $5. Sorry, no refunds.",
        "Oops! The fee is $5.",
    ],
)
def test_a_pause_or_an_apology_takes_nothing_back(output):
    assert without_retracted(output) == output


def test_an_option_may_be_given_by_its_words():
    question = "Which planet is largest? A) Mars B) Jupiter C) Venus"
    assert settled("Jupiter", "B", question).score > 0.8
    assert settled("C) Jupiter", "B", question).score < 0.15


def test_another_language_or_a_huge_reference_gets_no_score():
    german = "Die Hauptstadt von Frankreich ist nicht Paris."
    verdict = Judge(Rubric.load("correctness")).score(output=german, reference="Paris")
    assert verdict.score is None and "the answer is in another language" in verdict.reason
    with pytest.raises(Unreadable, match="50,000 characters"):
        settled("Paris", "word " * 20_000)


def test_the_shipped_judge_reads_what_is_said_of_the_reference():
    capital = {"input": "What is the capital of Australia?", "reference": "Canberra"}
    cards = {"input": "Are gift cards refundable?", "reference": "Gift cards are not refundable."}
    approver = {"input": "Who approves expenses over $500?", "reference": "The finance director"}
    repairs = {"input": "How long is the warranty?", "reference": "It lasts two years. Repairs are free."}
    rows = [
        capital | {"output": "It is Canberra, not Sydney."},
        capital | {"output": "It is Sydney, not Canberra."},
        cards | {"output": "Thanks for asking! Gift cards can't be refunded."},
        cards | {"output": "Thanks for asking! Gift cards can be refunded."},
        {
            "input": "Where is the Eiffel Tower?",
            "reference": "Paris",
            "output": "Champ de Mars, Paris, France",
        },
        {"input": "What is 2 - 7?", "reference": "-5", "output": "5"},
        approver | {"output": "The finance director approves them. Your line manager is only copied in."},
        approver | {"output": "Your line manager approves them. The finance director is only copied in."},
        repairs | {"output": "You are covered for two years. Just bring it to any of our shops."},
        repairs | {"output": "You are covered for two years. We charge a small fee to fix it."},
    ]
    report = score_dataset(rows, Judge(Rubric.load("correctness")))
    assert [result.status for result in report] == ["passed", "failed"] * 5
