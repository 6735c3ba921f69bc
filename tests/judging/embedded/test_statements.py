from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.judging.embedded.claims.small_talk import declines
from judge.judging.embedded.claims.statements import LONGEST, statements
from judge.judging.embedded.claims.yes_no import yes_or_no

PIECES = [
    *[
        "\n",
        "\n\n",
        "\r\n",
        "|",
        "|---|",
        "**",
        "`",
        "```",
        "#",
        "-",
        "1.",
        "[1]",
        "(",
        ")",
        ".",
        ",",
        ":",
        ";",
        "?",
        "!",
        "—",
        ">",
        "\t",
        "$5",
        "3.5",
        "é",
        "结果。",
        "�",
        "\x00",
    ],
    *[
        " ",
        "Thanks",
        "Hi Sam",
        "Dr.",
        "it costs",
        "but",
        "According to the context",
        "Sources:",
        "No",
        "Best",
    ],
]
ANSWERS = st.text(max_size=200) | st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


def texts(answer, question=""):
    return [each.text for each in statements(answer, question)]


@given(ANSWERS, ANSWERS)
def test_statements_of_any_text_are_in_order_and_inside_it(answer, question):
    found = statements(answer, question)

    assert all(0 <= it.start < it.end <= len(answer) and it.text for it in found)
    assert all(a.end <= b.start for a, b in pairwise(found))


@given(
    st.lists(st.sampled_from(["The ferry costs $4.50.", "Dr. Lee left at 9.", "Is it far?", "Thanks!"])),
    st.data(),
)
def test_a_span_is_the_exact_slice_of_its_sentence(sentences, data):
    joints = st.sampled_from([" ", "\n", "\r\n\r\n", "\n- ", "\n2. ", "\n> "])
    answer = "".join(data.draw(joints) + sentence for sentence in sentences)

    slices = [answer[it.start : it.end] for it in statements(answer)]

    assert slices == [it for it in sentences if it.endswith(".")]


@pytest.mark.parametrize(
    "unit", ["a", " ", "*", "[", "(source", "| ", "1,", ". ", "> ", "so and ", "Hi A ", "-"]
)
def test_a_long_run_of_one_thing_is_read_in_pieces(unit):
    """A pattern that backtracks would not finish on these."""
    answer = unit * (30_000 // len(unit)) + "x"

    assert all(len(it.text) <= LONGEST for it in statements(answer))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (
            "It costs $4.50, e.g. at St. Ives. Mr. Ng pays.",
            ["It costs $4.50, e.g. at St. Ives.", "Mr. Ng pays."],
        ),
        ("It opens at nine [1][2]. It is **free** (Source 3).", ["It opens at nine.", "It is free."]),
        ("See [the guide](https://example.com/a) for parts【4†x】.", ["See the guide for parts."]),
        ("## Fees\n\nThe fee is $5.\n\nSources: [1] fees.md", ["The fee is $5."]),
        ("### Step 2\nUnplug the router.", ["Unplug the router."]),
        ("## Refunds take 90 days\nAsk at the desk.", ["Refunds take 90 days", "Ask at the desk."]),
        (
            "| Plan | Fee |\n|--|--:|\n| Pro | $9 |\n| Max | $20 |",
            ["Plan: Pro; Fee: $9", "Plan: Max; Fee: $20"],
        ),
        ("Based on the provided context, the lift is broken.", ["the lift is broken."]),
        ("Hi Ana,\n\nThe lift is broken.\n\nKind regards,\nBo\nAcme Support", ["The lift is broken."]),
        (
            "The parcel left our warehouse on Monday and should\nreach you by Friday.",
            ["The parcel left our warehouse on Monday and should reach you by Friday."],
        ),
    ],
)
def test_markup_and_citations_are_not_part_of_a_claim(answer, expected):
    assert texts(answer) == expected


def test_a_fragment_is_read_with_its_lead_in_or_its_question():
    assert [it.sentence for it in statements("We accept:\n- Visa\n- Cash")] == [
        "We accept: Visa",
        "We accept: Cash",
    ]
    assert [it.sentence for it in statements("Lima", "Capital of Peru?")] == ["Capital of Peru? Lima"]


@pytest.mark.parametrize(
    "courtesy",
    [
        "Hope that helps!",
        "That is a great question, and I am glad to help with it.",
        "Hi Dana, thanks for getting in touch!",
        "I'm really sorry, and I completely understand how worrying that must be.",
        "Let me know if you have any other questions.",
        "Is there anything else I can do?",
        "Thanks for asking about your refund.",
        "Safe travels!",
        "We look forward to welcoming you! 😊",
    ],
)
def test_a_courtesy_is_no_claim(courtesy):
    assert texts(f"{courtesy} The lift is broken. {courtesy}") == ["The lift is broken."]


@pytest.mark.parametrize(
    ("answer", "fact"),
    [
        ("Thanks for waiting, your refund is on its way.", "refund is on its way"),
        ("Enjoy your free lounge access!", "free lounge"),
        ("Let me know and I will refund you in full.", "refund you"),
        ("Sorry for the outage caused by a failed database.", "failed database"),
        ("Hope you like your 20% discount!", "20%"),
        ("Did you know that shipping is free?", "shipping is free"),
        ("Would you like to use your $50 credit?", "$50"),
        ("We're happy to take it back.", "take it back"),
        ("We will reach out.", "reach out"),
        ("Support is excellent.", "excellent"),
        ("The context does not say, but it is waterproof.", "waterproof"),
        ("Sure, Paris.", "Paris"),
        ("Best,\nYour refund is approved", "approved"),
    ],
)
def test_a_fact_inside_small_talk_is_a_claim(answer, fact):
    assert fact in " ".join(texts(answer))


def learned_texts(line):
    return [each.text for each in statements(f"The lift is broken.\n\n{line}", learned=True)][1:]


@pytest.mark.parametrize("line", ["Oh dear, what a headache!", "Yikes, that sounds like a rough morning."])
def test_the_model_sets_aside_small_talk_that_no_list_holds(line):
    assert texts(line)
    assert learned_texts(line) == []


@pytest.mark.parametrize(
    "line",
    ["Let me explain how the warranty works.", "Let's look at the options.", "It depends on the cause."],
)
def test_a_set_phrase_or_an_offer_to_explain_is_no_claim(line):
    assert learned_texts(line) == []


@pytest.mark.parametrize(
    "line",
    [
        "Let me extend your trial.",
        "Let's try a stronger painkiller.",
        "Let's see if bleach gets it out.",
        "Congratulations on your approved loan!",
        "Oh dear, what a headache, but the repair is covered!",
        "Oh dear, what a headache for 40 people!",
        "- Oh dear, what a headache!",
    ],
)
def test_a_friendly_promise_advice_figure_or_list_item_stays_a_claim(line):
    assert learned_texts(line)


@pytest.mark.parametrize(
    "answer",
    ["I don't know.", "Sorry, the provided context doesn't mention parking.", "I couldn't find that."],
)
def test_declining_is_no_claim(answer):
    assert declines(answer)
    assert not statements(answer)


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Hi. Do you ship to Peru?", "Hello! **Yes**, within a week.", "Do you ship to Peru? Yes."),
        ("is it free", "No. It costs $5.", "is it free? No."),
        ("Is it free?", "Unfortunately not. It costs $5.", "Is it free? No."),
        ("Is it free?", "No fee is charged.", None),
        ("Is it red or blue?", "Yes, it is red.", None),
        ("Can you tell me the fee?", "Yes, it is $5.", None),
        ("What is the fee?", "Yes, it is $5.", None),
    ],
)
def test_an_opening_yes_or_no_answers_the_question(question, answer, expected):
    reply = yes_or_no(answer, question, statements(answer, question))

    assert (reply and reply.statement.sentence) == expected
