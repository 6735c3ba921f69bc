from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from judge.judging.embedded.values.equality import competes, is_among, is_rounded_from
from judge.judging.embedded.values.find import find_values


def compare_values(statement, source):
    """The statement's values that the source gives, lacks, or gives another value in place of."""
    stated, given = find_values(statement), find_values(source)
    missing = [value for value in stated if not value.weak and not is_among(value, given)]
    others = [value for value in given if not value.weak and not is_among(value, stated)]
    return SimpleNamespace(
        agreed=[value for value in stated if is_among(value, given)],
        missing=missing,
        conflicts=[(value, other) for value in missing for other in others if competes(value, other)],
    )


def pairs(text):
    return [
        tuple(pair.split(" | ")) for line in text.strip().splitlines() for pair in line.strip().split(" ;; ")
    ]


SAME = pairs("""
    1,000 | one thousand ;; 1,250,000 | 1.25 million ;; 2500000 | two point five million ;; 12 | a dozen
    1768 | one thousand, seven hundred and sixty-eight ;; 1984 | nineteen eighty-four ;; 100 | a hundred
    -5 | minus five ;; -5 °C | 5 degrees below zero ;; -$20 | $-20 ;; .5 | 1/2 ;; 50% | half ;; 2½ | 2.5
    $5 | five dollars ;; $5.00 | USD 5 ;; €1.234,50 | 1,234.5 euros ;; $0.50 | 50 cents ;; $2M | $2,000,000
    £10k | 10,000 pounds ;; $9 a month | $9/mo ;; 15% | fifteen per cent ;; 0.25 | 25% ;; 3rd | third
    2 weeks | 14 days ;; 48 hours | two days ;; 90 minutes | an hour and a half ;; 30 minutes | half an hour
    90 min | 1 hour 30 minutes ;; 1 year | 12 months ;; 30 days | 30-day ;; 7 days | a week
    30s | 30 seconds
    42.195 km | 26.2 miles ;; 100 °C | 212°F ;; 1.5 kg | 1500g ;; 1 GB | 1024 MB
    70 inches | 5 feet 10 inches
    3-5 business days | three to five working days ;; $10-20 | between $10 and $20 ;; 1939-45 | 1939 to 1945
    2-3 million | 2,000,000 to 3,000,000 ;; Henry VIII | Henry the 8th ;; 2 times | twice
    0.75 | three quarters
    3 May | 2024-05-03 ;; May 3rd, 2024 | the third of May 2024 ;; 25/12/2023 | Dec. 25, 2023
    03/05/2024 | 3 May 2024
    May 3-5, 2024 | 3 May 2024 to 5 May 2024 ;; 2024-05-03T17:00:00Z | 5 pm on 3 May ;; Friday | Fri
    5 pm | 17:00 ;; noon | 12 p.m. ;; 9:30am | 09:30 ;; 9-5pm | 9:0-17:0 ;; 5pm ET | five pm Eastern
    ORD-1045 | ord1045 ;; ORD-1045 | order 1045 ;; v2.1.3 | 2.1.3 ;; O+ | O positive ;; 1930s | 1930's
    help@shop.com | Help@Shop.com. ;; https://www.shop.com/help/ | shop.com/help
    (415) 555-0134 | +1 415-555-0134
""")
DIFFERENT = pairs("""
    5 | -5 ;; 5 | 0.5 ;; 30 days | 90 days ;; $5 | €5 ;; $15 | $150 ;; 5 kg | 5 lb ;; 5 kg | 5 km
    5 mg | 5 g
    CAD 5 | US$5 ;; $5 CAD | $5 USD ;; 5 million | 5 billion ;; fifteen | fifty ;; 2 hours | 121 minutes
    $9 per month | $9 per year ;; 5 business days | 5 calendar days ;; 3-5 days | 3-7 days ;; 20°C | 20°F
    1 month | 40 days ;; 5% | 5 percentage points ;; 10 MB | 10 GB ;; 1/2 | 1/3 ;; Henry VIII | Henry VII
    3 May 2024 | 3 May 2023 ;; 3 May | 5 March ;; 03/05/2024 | 05/03/2024 ;; May 2024 | 2023
    Monday | Tuesday
    5 pm | 5 am ;; 17:00 | 17:30 ;; 5pm EST | 5pm PST ;; 1930s | 1920s ;; 1234567890123 | 1234567890124
    O+ | O- ;; C++ | C# ;; Vitamin A | Vitamin C ;; E404 | E403 ;; SAVE20 | SAVE25 ;; 2.1.3 | 2.1.4
    007 | 008
    AB-123-X | AB-123-Y ;; a@shop.com | b@shop.com ;; shop.com/help | shop.com/faq
    415-555-0134 | 415-555-0143
""")


@pytest.mark.parametrize(("one", "other"), SAME)
def test_another_spelling_agrees(one, other):
    for statement, source in ((one, other), (other, one)):
        found = compare_values(f"It is {statement}", f"We said {source} then")
        assert found.agreed and not found.missing


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_another_value_conflicts(one, other):
    assert compare_values(f"It is {one}", f"We said {other} then").conflicts
    assert compare_values(other, one).conflicts


@pytest.mark.parametrize(
    "text",
    [
        "No one may march in a second group, at first.",
        "1. Open it [2]\n2) Close it",
        "A dog and I met John F. Kennedy once.",
        "May I help?",
        "VV IIII",
    ],
)
def test_ordinary_words_are_no_firm_value(text):
    assert [value.text for value in find_values(text) if not value.weak] == []


def test_a_hyphen_is_a_sign_only_before_a_number_that_stands_alone():
    found = find_values("- 5 apples, a top-10 hit, 3 - 4 days, and -7")
    assert [value.amount for value in found] == [5, 10, 3, 4, -7]


def test_a_date_gives_its_year_and_a_year_neither_gives_nor_contradicts_a_date():
    assert compare_values("2024", "3 May 2024").agreed
    found = compare_values("3 May 2024", "2024")
    assert found.missing and not found.conflicts


@pytest.mark.parametrize(
    ("value", "source", "rounded"),
    [("1.2 million", "1,234,567", True), ("$20", "$19.99", True), ("1.3 million", "1,234,567", False),
     ("$20", "€19.99", False), ("1990", "1991", False), ("31", "30", False)],
)  # fmt: skip
def test_rounding(value, source, rounded):
    assert is_rounded_from(find_values(value)[0], find_values(source)) is rounded


PIECES = [
    *"10,.-/:$€%½²٣\u017fİ\u212aaAIV@eT",
    "30",
    "2024",
    "one",
    "half",
    "third",
    "hundred",
    "May",
    "pm",
    "km",
    "to",
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, " ", " ", " ", "\n"]), max_size=12).map("".join) | st.text())
def test_any_text_gives_values_that_are_in_place_and_agree_with_themselves(text):
    found = find_values(text)
    for value in found:
        assert text[value.start : value.end] == value.text
        assert is_among(value, found)
