"""The embedded scorers of the retrieval rubrics, on the real models and on model-labelled rows."""

import pytest

from judge import InputError, Judge, Rubric, score_dataset
from judge.core.case import Case
from judge.core.run import Run
from judge.evidence.evidence import Evidence
from judge.judging.embedded import embeddings
from judge.judging.embedded.question import question_of

QUESTION = "How long is the free trial?"
REFERENCE = "The trial lasts 14 days. No card is needed."
TRIAL, INVOICES = "The free trial runs for two weeks and needs no card.", "Invoices go out by email."


def verdict_of(rubric, **row):
    return Judge(Rubric.load(rubric)).score(input=QUESTION, **row)


@pytest.mark.parametrize(
    "name", ["answered", "completeness", "context-recall", "context-relevance", "relevance"]
)
def test_each_has_a_shipped_calibration(name):
    assert Judge(Rubric.load(name)).calibration.judge == name


def test_embeddings_are_unit_vectors_that_do_not_depend_on_the_other_texts():
    engine = embeddings.load()
    refund, money, sky, _ = vectors = engine.embed(
        ["I want a refund", "Give my money back", "Blue sky", "\ud83d"]
    )
    assert (vectors**2).sum(axis=1) == pytest.approx(1)
    assert refund @ money > refund @ sky + 0.2
    assert engine.embed([]).shape == (0, embeddings.SIZE)


def test_the_question_of_a_chat_is_the_users_last_turn():
    def question(*texts):
        chat = [
            {"role": role, "content": text}
            for role, text in zip(["user", "assistant"] * 2, texts, strict=False)
        ]
        return question_of(Evidence.of(Case(input=[{"role": "system", "content": "Be kind."}, *chat]), Run()))

    assert question("Hello", "Hi!", QUESTION) == QUESTION
    assert question(QUESTION, "14 days.", "And for teams?") == f"{QUESTION} And for teams?"


def test_completeness_names_the_claim_that_is_missing():
    whole = "Hi! You get fourteen days of trial, and you don't need a card. Enjoy!"
    assert verdict_of("completeness", reference=REFERENCE, output=whole).passed
    partial = verdict_of("completeness", reference=REFERENCE, output="The trial lasts 14 days.")
    assert not partial.passed and 'Missing: "No card is needed."' in partial.reason
    weakest = min(partial.claims, key=lambda claim: claim.score)
    assert (weakest.of, REFERENCE[weakest.start : weakest.end]) == ("reference", "No card is needed.")


@pytest.mark.parametrize(
    "output", ["", REFERENCE.replace("14", "30"), "The trial lasts 14 days. A card is needed."]
)
def test_an_empty_or_changed_answer_is_not_complete(output):
    verdict = verdict_of("completeness", reference=REFERENCE, output=output)
    assert verdict.score is not None and not verdict.passed


def test_covering_one_of_several_references_is_enough():
    output = "The free trial is 14 days long."
    assert verdict_of("completeness", reference=[INVOICES, "14 days"], output=output).passed
    assert not verdict_of("completeness", reference=INVOICES, output=output).passed


def test_the_context_is_judged_with_no_output():
    rows = [
        {"input": QUESTION, "reference": REFERENCE, "context": it} for it in ([INVOICES, TRIAL], [INVOICES])
    ]
    report = score_dataset(
        rows, [Judge(Rubric.load(name)) for name in ("context-recall", "context-relevance")]
    )
    assert [[it.passed for it in result.verdicts.values()] for result in report] == [[True] * 2, [False] * 2]
    assert {claim.passage for claim in report[0].verdicts["context-recall"].claims} == {1}
    assert verdict_of("context-relevance", context=TRIAL).passed
    with pytest.raises(InputError, match="reads the answer"):
        verdict_of("answered")


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("Hello! The trial runs for two weeks. Anything else?", True),
        ("Bake the cake for an hour, then let it cool on a rack.", False),
        (QUESTION, False),
        ("Yes.", False),
        ("", False),
    ],
)
def test_relevance(output, passed):
    assert verdict_of("relevance", output=output).passed == passed


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("So sorry for the wait! The trial lasts 14 days. If you get stuck, contact support.", True),
        ("Unfortunately we don't offer a free trial.", True),
        ("14 days", True),
        ("Sorry, I don't know how long it is.", False),
        ("The trial covers every feature, but I can't tell you how long it lasts.", False),
        ("Great question! Please ask our sales team about that.", False),
        ("Bake the chocolate cake for an hour, then let it cool on a wire rack.", False),
        ("", False),
    ],
)
def test_answered(output, passed):
    assert verdict_of("answered", output=output).passed == passed
