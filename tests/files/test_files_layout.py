import json
from pathlib import Path

import pandas as pd
import pytest

from judge.common.errors import InputError
from judge.core.run import Step
from judge.files.read import read_table
from judge.files.survey import Survey

CHAT = [{"role": "user", "content": "q"}, {"role": "assistant", "content": "a"}]


def load(source, **options):
    table = read_table(source)
    survey, records = Survey(table.name), list(table)
    for record in records:
        survey.see(record)
    return survey.layout(**options), records


def read(source, **options):
    layout, records = load(source, **options)
    return [layout.read(record) for record in records]


def one(row, **options):
    return read([row], **options)[0]


def test_usual_names_in_any_spelling():
    layout, [record] = load([{" Question ": "q", "actualOutput": "a", "GROUND TRUTH": "r", "judge_score": 1}])
    case, run = layout.read(record)
    assert (case.name, case.input, run.output, case.reference) == ("1", "q", "a", "r")
    assert (
        layout.describe()
        == "Columns: 'Question' as input, 'actualOutput' as output, 'GROUND TRUTH' as reference"
    )


def test_two_columns_for_one_field():
    row = {"answer": "gold", "response": "said"}
    with pytest.raises(InputError, match=r"'answer', 'response'.*--map output=COLUMN"):
        one(row)
    case, run = one(row, map={"reference": "ANSWER"})
    assert (case.reference, run.output) == ("gold", "said")


def test_two_label_columns_matter_only_when_labels_are_used():
    layout, [record] = load([{"output": "a", "label": 1, "human_label": 0}])
    assert layout.read(record)[1].output == "a"
    with pytest.raises(InputError, match="--map label="):
        layout.get("label", record)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "no output column.*--map output=COLUMN.*'text', 'meta'"),
        ({"map": {"ouput": "text"}}, "Did you mean 'output'"),
        ({"map": {"output": "txt"}}, "Did you mean 'text'"),
        ({"map": {"output": "meta.replly"}}, "Nothing is at 'meta.replly'"),
        ({"map": {"output": "text"}, "completed": ["ok"]}, "needs a status column"),
        ({"require": ("output_a", "output_b")}, "--map output_a="),
    ],
)
def test_bad_layouts(options, message):
    with pytest.raises(InputError, match=message):
        load([{"text": "a", "meta": {"reply": "b"}}], **options)


def test_nested_and_unmapped_fields():
    row = {"Reply": {"choices": [{"text": "a"}]}, "context": "c"}
    case, run = one(row, map={"output": "reply.choices.0.text", "context": ""})
    assert (run.output, case.context) == ("a", None)


def test_pairs_and_recorded_scores_need_no_output():
    layout, [record] = load(
        [{"Response A": "x", "output_b": "y", "label": "a"}], require=("output_a", "output_b")
    )
    assert [layout.get(field, record) for field in ("output_a", "output_b", "label", "group")] == [
        *"xya",
        None,
    ]
    assert one({"id": 7.0}, require=())[0].name == "7"


def completed(statuses, **options):
    return [run.completed for _, run in read([{"output": "a", "status": s} for s in statuses], **options)]


def test_statuses():
    assert completed(["OK", " success", "", "Timed out", "failed"]) == [True, True, True, False, False]
    assert completed(["passed", "failed", "odd", "ok"], completed=["Passed"]) == [True, False, False, True]
    assert completed([200, 500], completed=["200"]) == [True, False]
    assert completed(["passed", "failed"], map={"status": ""}) == [True, True]
    for statuses in (["passed", "failed"], [*range(1000), "failed"]):
        with pytest.raises(InputError, match=r"--completed VALUE.*--map status="):
            completed(statuses)
    with pytest.raises(InputError, match="row 1, column 'state': 'draft' is not a known run status"):
        one({"output": "a", "state": "draft"}, map={"status": "state"})


def test_a_status_column_about_something_else_is_left_alone():
    layout, [record] = load([{"output": "a", "status": "draft"}])
    assert layout.read(record)[1].completed
    assert "left alone" in layout.notes[0]


@pytest.mark.parametrize("cell", ["FALSE", "False", "None", "null", " NULL ", "N/A", "NA", "nan", "0", r"\N"])
def test_a_word_for_nothing_is_no_error(cell):
    rows = [{"output": "a", "error": error} for error in (cell, f"{cell} is not iterable", "TRUE")]
    assert [run.completed for _, run in read(rows)] == [True, False, False]


def test_an_error_makes_a_run_incomplete():
    errors = ["boom", {"code": 500}, " ", None, False]
    runs = [run for _, run in read([{"output": "a", "error": error} for error in errors])]
    assert [run.completed for run in runs] == [False, False, True, True, True]


def test_a_repeated_id_is_found_but_a_second_pass_is_no_repeat():
    layout, records = load([{"id": n, "output": "a"} for n in [*range(3000), "5"]])
    for record in records[:-1] * 2:
        layout.read(record)
    with pytest.raises(InputError, match=r"row 3001, column 'id': .*'5'.*--map id="):
        layout.read(records[-1])


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ('["a", "b"]', ["a", "b"]),
        ("['a', \"b's\"]", ["a", "b's"]),
        ([1990, "", None], ["1990"]),
        (4, "4"),
        ("[1, 2]", "[1, 2]"),
        ("[citation needed]", "[citation needed]"),
        ("[]", None),
        (" ", None),
    ],
)
def test_references(value, expected):
    assert one({"output": "a", "reference": value})[0].reference == expected


def test_outputs_become_text():
    outputs = [0, None, {"k": 1}, "['a']", "half \ud83d"]
    runs = [run for _, run in read([{"output": output} for output in outputs])]
    assert [run.output for run in runs] == ["0", "", '{"k": 1}', "['a']", "half \ufffd"]


def test_rows_without_the_output_key_are_counted_in_a_note():
    assert "1 of the rows have no 'output'" in load([{"output": "a"}, {"ouput": "b"}])[0].notes[0]


def test_a_row_of_totals_is_pointed_out():
    Path("a.csv").write_text("id,input,output\n1,q,\nTotal,,\n")
    assert "1 of the rows (first: row 3) have no input or output" in load("a.csv")[0].notes[0]


def test_blank_steps_were_not_captured_and_an_empty_list_was():
    for value, expected in [("", None), ("[]", []), ([], [])]:
        _, run = one({"output": "a", "steps": value, "log": value})
        assert (run.steps, run.log) == (expected, expected)


def test_steps_and_logs_as_text():
    _, run = one({"output": "a", "steps": "find, refund", "log": "[09:00] paid 1\n[09:01] sent [2]"})
    assert [step.name for step in run.steps] == ["find", "refund"]
    assert run.log == ["[09:00] paid 1", "[09:01] sent [2]"]


@pytest.mark.parametrize(
    ("field", "value"), [("steps", '["a", '), ("steps", 3), ("steps", [{}]), ("messages", "hi")]
)
def test_bad_cells_name_their_place(field, value):
    with pytest.raises(InputError, match=f"the data, row 1, column '{field}'"):
        one({"output": "a", field: value})


def test_a_chat_supplies_what_no_column_does():
    layout, records = load(
        [{"messages": json.dumps(CHAT)}, {"messages": CHAT, "input": "mine", "output": None}]
    )
    assert [(case.input, run.output, run.steps) for case, run in map(layout.read, records)] == [
        ("q", "a", []),
        ("mine", "a", []),
    ]
    assert layout.has("steps") and not layout.has("log")


@pytest.mark.parametrize("output", ["b", ""])
def test_a_chat_beside_an_output_is_the_prompt(output):
    prompt = [*CHAT, {"role": "user", "content": "again"}]
    case, run = one({"messages": prompt, "output": output})
    assert (case.input, run.output, run.steps) == (prompt, output, None)


def test_deepeval():
    golden = {"input": "q", "actual_output": "a", "expected_output": "r", "name": None}
    golden |= {"context": ["ideal"], "retrieval_context": ["found"]}
    golden |= {
        "tools_called": [{"name": "find", "type": "FUNCTION", "inputParameters": {"n": 1}, "output": "x"}]
    }
    case, run = one(golden)
    assert (case.reference, case.context, run.context) == ("r", ["ideal"], ["found"])
    assert run.steps == [Step(name="find", args={"n": 1}, result="x")]


def test_ragas():
    sample = {"user_input": "q", "retrieved_contexts": ["c"], "reference_contexts": ["d"], "response": "a"}
    pd.DataFrame([sample | {"reference": "r"}]).to_csv("ragas.csv")
    [(case, run)] = read("ragas.csv")
    assert (case.input, case.context, case.reference, run.output) == ("q", ["c"], "r", "a")
    case, run = one({"user_input": [{"type": "human", "content": "q"}, {"type": "ai", "content": "a"}]})
    assert (case.input, run.output) == ("q", "a")


@pytest.mark.parametrize("key", ["ideal", "target"])
def test_openai_evals_and_inspect(key):
    case, run = one({"input": CHAT[:1], key: ["r", "s"], "completion": "a", "metadata": {}})
    assert (case.input, case.reference, run.output) == (CHAT[:1], ["r", "s"], "a")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "tests.csv",
            'question,__expected1,__expected2,__expected3,output\nq,Note: r,"contains-all: x,y",is-json,a',
        ),
        (
            "tests.yaml",
            "- vars: {question: q}\n  providerOutput: a\n  assert:\n  - {type: equals, value: 'Note: r'}\n"
            "  - {type: contains, value: x}\n  - {type: contains, value: y}\n  - {type: is-json}",
        ),
    ],
)
def test_promptfoo(name, text):
    Path(name).write_text(text)
    layout, [record] = load(name)
    case, run = layout.read(record)
    assert (case.input, case.reference, case.contains, run.output) == ("q", ["Note: r"], ["x", "y"], "a")
    assert case.valid_json and not layout.notes


def test_public_data_reads_the_same_after_pandas_saves_it_as_csv(shared_data):
    for name in ("nq301", "tau-airline"):
        source = shared_data / f"{name}.jsonl"
        pd.DataFrame(record.values for record in read_table(source)).to_csv("copy.csv")
        assert read("copy.csv") == read(source)
