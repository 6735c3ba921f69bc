import asyncio
import json

import pytest

from judge import Judge, Rubric
from judge.evidence.evidence import Evidence
from judge.judging.embedded.groundedness import SUPPORTED, score_groundedness
from judge.judging.embedded.scorer import Unreadable

CONTEXT = [
    "The shop is in Leeds. It was opened by Ada Marsh on 3 May 2019.",
    "Items can be returned within 30 days. Delivery costs $5. Sale items cannot be returned.",
]
LONG = " ".join(f"Locker {number} is on the ground floor." for number in range(100, 160))


def score(output, context=CONTEXT, question="", log_odds=5.0, read=None):
    """With a model that gives every pair the same answer."""

    async def entails(pairs):
        if read is not None:
            read.extend(pairs)
        return [log_odds] * len(pairs)

    return asyncio.run(score_groundedness(Evidence(question, output, [], context), entails))


@pytest.fixture(scope="module")
def judge():
    return Judge(Rubric.load("groundedness"))


@pytest.mark.parametrize(
    ("claim", "told"),
    [
        ("Items can be returned within 90 days.", "90 days where the context has 30 days"),
        ("Items can be returned within 30 weeks.", "30 weeks where the context has 30 days"),
        ("Delivery costs €5.", "€5 where the context has $5"),
        ("It was opened by Ada Marsh on 4 May 2019.", "4 May 2019 where the context has 3 May 2019"),
    ],
)
def test_a_changed_value_fails_a_long_answer_even_if_the_model_misses_it(claim, told):
    scored = score(f"{LONG} {claim} {LONG}", [*CONTEXT, LONG])

    assert scored.score < SUPPORTED
    assert [it.text for it in scored.claims if it.score < SUPPORTED] == [claim]
    assert told in scored.reason


def test_a_price_from_another_row_fails_when_the_model_doubts_it():
    table = "| Tier | Price | Seats |\n|---|---|---|\n| Team | $49 | Few |\n| Business | $199 | Unlimited |"

    scored = score("Business has unlimited seats for $49.", [table, LONG], log_odds=-1)

    assert scored.score < SUPPORTED
    assert "$49 where its passage has $199" in scored.reason


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        ("The plan comes with unlimited storage.", "The plan comes with 500 GB of storage."),
        ("The help desk is open every day.", "The help desk is open Monday to Friday."),
    ],
)
def test_a_sweeping_word_in_place_of_a_value_fails_when_the_model_doubts_it(claim, context):
    assert score(claim, [context, LONG], log_odds=-0.5).score < SUPPORTED


def test_an_opposite_word_fails_unless_the_model_is_sure():
    scored = score(
        "You may leave during the first six months.", ["You may leave after the first six months."], "", 2
    )

    assert scored.score < SUPPORTED
    assert '"during" where the context has "after"' in scored.reason


@pytest.mark.parametrize(
    ("claim", "context"),
    [
        ("Items can be returned within thirty days.", "Items can be returned within 30 days."),
        ("The shop opened on May 3, 2019.", "The shop opened on 2019-05-03."),
        ("If it is an hour or more, you get a refund.", "If it is 60 minutes or more, you get a refund."),
        ("Bake it at 350°F (175°C).", "Bake it at 350°F."),
        ("The town has about 1.2 million people.", "The town has 1,234,567 people."),
    ],
)
def test_a_value_in_another_spelling_passes(claim, context):
    assert score(claim, [context]).score > SUPPORTED


def test_the_model_reads_a_time_as_the_context_writes_it():
    read = []
    score("Check-in is at 3 PM.", ['{"check_in": "15:00"}'], read=read)

    assert "15:00" in read[0][1]


def test_length_does_not_lower_the_score_and_a_copied_sentence_is_not_read():
    read = []
    long = score(LONG, [LONG], read=read)

    assert len(long.claims) == 60
    assert long.score == pytest.approx(score("Locker 130 is on the ground floor.", [LONG]).score, abs=0.02)
    assert long.score > SUPPORTED
    assert not read


def test_the_reason_quotes_the_weakest_claim_and_its_passage():
    output = "Hello! The shop is in Leeds [1].\n\n- **Delivery** is by drone.\n\nHope that helps!"

    scored = score(output, log_odds=-4.5)

    assert [(output[it.start : it.end], it.passage) for it in scored.claims] == [
        ("The shop is in Leeds [1].", 0),
        ("**Delivery** is by drone.", 1),
    ]
    assert scored.reason == (
        '1 of 2 claims is not supported. The weakest: "**Delivery** is by drone." '
        'The context says little or nothing of it. Closest, in passage 2: "Delivery costs $5."'
    )


@pytest.mark.parametrize(
    "output",
    ["", " ", ".", "Thanks for asking!", "Is it far?", "where is the shop", "You asked: where is the shop"],
)
def test_an_answer_with_no_claim_scores_zero(output):
    scored = score(output, question="where is the shop")

    assert (scored.score, scored.claims) == (0, [])


@pytest.mark.parametrize("claim", ["Dogs are welcome.", "Parking is easy.", "It is haunted."])
def test_a_short_unrelated_sentence_fails_in_a_long_context(claim):
    assert score(f"The shop is in Leeds. {claim}", [*CONTEXT, LONG], log_odds=-2).score < SUPPORTED


def test_a_chatty_reply_of_two_words_passes_only_as_a_name_that_the_context_has():
    question = "Which song won?"

    assert score("Right, so.", ["The song on the right won."], question).score == 0
    assert score("Right, so.", ['The song "Right, So" won.'], question).score >= SUPPORTED


@pytest.mark.parametrize("question", ["", "Where is the shop?"])
@pytest.mark.parametrize("filler", ["Thought process:", "Working it out now."])
def test_filler_alone_fails_in_a_long_context(filler, question):
    assert score(filler, [*CONTEXT, LONG], question, log_odds=-2).score < SUPPORTED


def test_a_short_reply_earns_nothing_from_the_words_of_the_question():
    assert score("Explanation", question="the shop in Leeds").score < SUPPORTED
    assert score("Leeds", question="Where is the shop?").score > SUPPORTED


def test_an_answer_that_only_declines_is_unscored():
    with pytest.raises(Unreadable, match="no claim to check"):
        score("Sorry, the context does not say whether there is parking.")


@pytest.mark.parametrize(
    ("claim", "passes"), [("The hotel has no parking.", True), ("The hotel has parking.", False)]
)
def test_a_field_that_is_false_does_not_support_its_name(claim, passes):
    record = json.dumps({"hotel": "Alder", "parking": False})

    assert (score(claim, [record], log_odds=1).score >= SUPPORTED) == passes


@pytest.mark.parametrize(
    ("question", "output", "passes"),
    [
        (
            "",
            "Hi! Returns are accepted within thirty days. Ada Marsh opened the shop. Hope that helps!",
            True,
        ),
        ("", "The shop is in Leeds. Sale items can be returned.", False),
        ("", "The shop is in Leeds. It was opened by Ida Brook.", False),
        ("", "The shop is in Leeds. It has a café.", False),
        ("Can sale items be returned?", "No. Delivery costs $5.", True),
        ("Can sale items be returned?", "Yes. Delivery costs $5.", False),
    ],
)
def test_with_the_model_at_the_shipped_threshold(judge, question, output, passes):
    assert judge.calibration.threshold == SUPPORTED
    assert judge.score(input=question, output=output, context=CONTEXT).passed == passes
