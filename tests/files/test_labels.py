import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge import InputError
from judge.files.labels import Label, Scale, read_label
from judge.files.read import Record
from judge.files.survey import Survey


def label_of(scale=None, **cells):
    record = Record(0, "row 2", {"output": "x", **cells})
    survey = Survey("rows.csv")
    survey.see(record)
    return read_label(survey.layout(), record, scale)


@pytest.mark.parametrize("value", [1, 1.0, True, "1", "1.0", "1,0", "yes", " YES ", "Pass", "TRUE"])
def test_the_ways_to_say_pass(value):
    assert label_of(label=value) == Label(True)


@pytest.mark.parametrize("value", [0, 0.0, False, "0", "0,00", "No", "FAIL", "false"])
def test_the_ways_to_say_fail(value):
    assert label_of(label=value) == Label(False)


@pytest.mark.parametrize("cells", [{"label": None}, {"label": " "}, {"labels": "[]"}, {"labels": [None]}, {}])
def test_blank_is_unlabelled(cells):
    assert label_of(**cells) == Label(None)


@pytest.mark.parametrize(
    ("value", "fix"),
    [("maybe", "leave it blank"), ("n/a", "leave it blank"), (4, "--scale"), (0.5, "--scale")],
)
def test_another_value_names_the_file_row_and_fix(value, fix):
    with pytest.raises(InputError, match=f"rows.csv, row 2, column 'Human Label': .*{fix}"):
        label_of(**{"Human Label": value})


@pytest.mark.parametrize(
    "raters",
    [
        [1, 0, None, 1],
        "[1, 0, null, 1]",
        "[1 0 1]",
        "yes, no, yes",
        "1;0;;1",
        "1|0|1",
        {"a": 1, "b": 0, "c": 1},
    ],
)
def test_the_majority_of_the_raters_decides(raters):
    assert label_of(labels=raters) == Label(True, None, (1, 0, 1))


def test_a_tie_is_no_label_and_a_label_overrules_the_raters():
    assert label_of(labels=[1, 0]) == Label(None, None, (1, 0))
    assert label_of(labels=[1, 1], label="fail") == Label(False, None, (1, 1))


def test_a_bad_rating_is_found_beside_a_good_label():
    with pytest.raises(InputError, match="column 'labels': 'perhaps' is not a label"):
        label_of(labels=[1, "perhaps"], label=1)


def test_two_label_columns_ask_for_a_choice():
    with pytest.raises(InputError, match=r"^In rows\.csv.*--map label=COLUMN"):
        label_of(label=1, gold_label=0)


def test_grades():
    scale = Scale.of("1-5")
    assert label_of(scale, label="4") == Label(True, 4)
    assert label_of(scale, label="3,5") == Label(False, 3.5)
    assert label_of(scale, label=1) == Label(False, 1)
    assert label_of(scale, labels="4,5; 4,5; 3") == Label(True, 4, (4.5, 4.5, 3))
    assert label_of(Scale.of((1, 5), 3), label=3).passed


@pytest.mark.parametrize("value", [0, 6, "yes", True])
def test_a_grade_off_the_scale(value):
    with pytest.raises(InputError, match="is not a grade from 1 to 5"):
        label_of(Scale.of("1-5"), label=value)


@pytest.mark.parametrize(
    ("text", "scale"),
    [("1-5", (1, 5, 4)), ("0 to 10", (0, 10, 6)), ("-2..2", (-2, 2, 1)), ("1-4", (1, 4, 3))],
)
def test_the_grades_above_the_middle_pass(text, scale):
    assert Scale.of(text) == Scale(*scale)


@pytest.mark.parametrize("arguments", [("5",), ("5-1",), ("a-b",), ("1-5", 1), ("1-5", 6), (None, 4)])
def test_a_bad_scale(arguments):
    with pytest.raises(InputError, match=r"--scale|--pass-grade"):
        Scale.of(*arguments)


@given(st.text(max_size=20) | st.floats() | st.integers(), st.sampled_from(["label", "labels"]))
def test_any_value_is_read_or_refused(value, column):
    try:
        assert set(label_of(**{column: value}).ratings) <= {0, 1}
    except InputError as error:
        assert "rows.csv, row 2" in str(error)
