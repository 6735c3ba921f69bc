import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.judging.embedded.claims.passages import EVIDENCE, Passages

FILLER = [f"Shelf {number} of the warehouse holds boxes and crates." for number in range(40)]
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=8), inner, max_size=4),
)


@given(st.lists(st.text() | JSON.map(json.dumps) | JSON.map(repr), max_size=4), st.text())
def test_any_context_gives_bounded_evidence_from_one_of_its_passages(context, statement):
    support = Passages(context).support(statement)

    assert sum(len(line.text) for line in support.lines) <= EVIDENCE
    assert support.closest is None or support.closest.passage in range(len(context))


def test_two_sentences_are_found_far_apart_in_a_long_context():
    filler = " ".join(FILLER * 50)
    context = [filler, f"{filler} Ada founded the mill.", f"The mill closed in 1950. {filler}"]

    support = Passages(context).support("Ada founded the mill, which closed in 1950.")

    assert "Ada founded the mill. The mill closed in 1950." in support.text
    assert support.closest.passage in (1, 2)


@pytest.mark.parametrize(
    "context", ["x" * 50_000, "[" * 50_000, "[" * 400 + "]" * 400, "[" + "9" * 9_000 + "]"]
)
def test_a_context_with_no_sentences_is_cut(context):
    assert len(Passages([context]).support("x 9").text) <= EVIDENCE + 10


def test_a_line_comes_with_its_heading():
    context = "## Basic\n- Costs $5\n\n## Premium\n- Has reports\n- Costs $20\n\n## Stock\n" + "\n".join(
        FILLER
    )

    support = Passages([context]).support("Premium costs $5", room=20)

    assert support.text == "Premium. Costs $20."


def test_a_row_of_a_table_has_the_names_of_its_columns():
    table = "| Fare | Bags |\n|---|---|\n| Light | 0 |\n| Flex | 2 |"

    assert Passages([table]).support("Flex has two bags").closest.text == "Fare: Flex; Bags: 2"


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        repr,
        lambda rows: "\n".join(map(json.dumps, rows)),
        lambda rows: json.dumps(rows, indent=2),
    ],
)
def test_a_records_fields_stay_together(write):
    orders = [{"order_id": number, "giftWrap": number == 77, "note": None} for number in range(200)]

    passages = Passages([write(orders)])

    assert (
        passages.support("Order 77 is gift wrapped").closest.text
        == "order id: 77; gift Wrap: yes; note: unknown"
    )
    assert ("note", "unknown") in passages.flags
