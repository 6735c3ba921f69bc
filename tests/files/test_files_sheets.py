"""Workbooks and CSV files as people keep them."""

import csv
import io
import os
import signal
import subprocess
import sys
from datetime import date, datetime, time, timedelta
from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import given, seed
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook
from openpyxl.utils.datetime import CALENDAR_MAC_1904

from judge import Judge, Report, ScriptedModel, calibrate, pairwise, score_dataset
from judge.cli import main
from judge.common.errors import InputError
from judge.files.read import read_table
from judge.loading.handwritten import parse_yaml
from judge.review.source import ReviewedRows
from judge.store.database import Store
from judge.tuning.splits import SplitRows

ANY = {"max_length": 1000}


def workbook(*rows, merged=(), formats=None, epoch=None):
    book = Workbook()
    book.epoch = epoch or book.epoch
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    for place, code in (formats or {}).items():
        book.active[place].number_format = code
    book.save("a.xlsx")
    return "a.xlsx"


def saved(text, name="a.csv"):
    Path(name).write_bytes(text.encode())
    return name


def values(source):
    return [list(record.values.values()) for record in read_table(source)]


def never_called(_):
    raise AssertionError("a call was made")


SHOWN = [
    (date(2024, 3, 5), "yyyy-mm-dd", "2024-03-05"),
    (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),  # the short date of the reader's region
    (date(2024, 3, 5), "dd.mm.yyyy", "05.03.2024"),
    (date(2024, 3, 5), "d. mmmm yyyy;@", "5. March 2024"),
    (date(2024, 3, 5), "m/d/yyyy", "3/5/2024"),
    (date(2024, 3, 5), "mmm d, yyyy", "Mar 5, 2024"),
    (datetime(2024, 3, 5, 21, 5), "yyyy-mm-dd h:mm AM/PM", "2024-03-05 9:05 PM"),
    (datetime(2024, 3, 5, 9, 30, 7), "yyyy-mm-dd\\Thh:mm:ss", "2024-03-05T09:30:07"),
    (time(9, 30), "hh:mm", "09:30"),
    (time(0, 1, 2, 500_000), "mm:ss.0", "01:02.5"),
    (timedelta(hours=30), "[h]:mm:ss", "30:00:00"),
    (0.15, "0%", "15%"),
    (0.1567, "0.0%", "15.7%"),
    (1200.5, '"$"#,##0.00', "$1,200.50"),
    (1200.5, "#,##0.00\\ [$€-407]", "1,200.50 €"),
    (-1200.5, r'_("$"* #,##0.00_)_("$"* \(#,##0.00\)_("$"* "-"??_)_(@_)', "$(1,200.50)"),
    (-3, "0.00", "-3.00"),
    (2.5, "0", "3"),
    (7, "000", "007"),
    (5, ";;;", "5"),
    (True, "General", "TRUE"),
    (False, "General", "FALSE"),
    (0.1 + 0.2, "General", 0.3),
    (123456789012345, "General", 123456789012345),
]


@pytest.mark.parametrize(("value", "code", "text"), SHOWN)
def test_a_cell_is_read_as_it_is_shown_and_written_as_it_was(value, code, text):
    source = workbook(["output"], [value], formats={"A2": code})
    assert values(source) == [[text]]
    report = score_dataset(source, checks={"equals": str(text)}, out="b.xlsx")
    assert report[0].passed
    report.save("report.json")
    Report.load("report.json").export("c.xlsx")
    before = load_workbook(source).active["A2"]
    for name in ("b.xlsx", "c.xlsx"):
        after = load_workbook(name).active["A2"]
        assert after.value == (pytest.approx(value) if isinstance(value, float) else before.value)
        assert values(name)[0][0] == text


def test_a_mac_workbook_keeps_its_dates():
    source = workbook(["output"], [date(2024, 3, 5)], epoch=CALENDAR_MAC_1904)
    score_dataset(source, checks=ANY, out="b.xlsx")
    assert values(source)[0][0] == values("b.xlsx")[0][0] == "2024-03-05"


def test_scores_shown_as_percents_are_still_numbers():
    rows = [[at % 2, 0.85 if at % 2 else 0.1] for at in range(30)]
    source = workbook(["label", "theirs"], *rows, formats={f"B{at}": "0%" for at in range(2, 32)})
    assert calibrate(None, source, scores="theirs").raw.accuracy.value == 1


def test_a_number_whose_format_adds_a_unit_is_still_a_number():
    rows = [["output", "weight", "day"], ["It weighs 12", 12, date(2024, 3, 5)]]
    source = workbook(*rows, formats={"B2": '0 "kg"'})
    assert score_dataset(source, checks={"number": {"column": "weight"}})[0].passed
    with pytest.raises(InputError, match="'2024-03-05' is not a number"):
        score_dataset(source, checks={"number": {"column": "day"}})


def test_merged_cells_belong_to_each_of_their_rows():
    source = workbook(
        ["Answers of March"],
        ["input", "reference", "output"],
        ["Peru?", "Lima", "Lima"],
        [None, None, "Cusco"],
        [],
        ["Chile?", "Santiago", "Arica"],
        [],
        [None, None, "alone"],
        merged=["A1:C1", "A3:A5", "B3:B5", "A6:A7", "B6:B7", "C6:C7"],
    )
    assert values(source) == [
        ["Peru?", "Lima", "Lima"],
        ["Peru?", "Lima", "Cusco"],
        ["Peru?", "Lima", None],
        ["Chile?", "Santiago", "Arica"],
        [None, None, "alone"],
    ]


@pytest.mark.parametrize("readme", [[["Fill in the next sheet"]], [["How to use"], ["Fill it in"]]])
def test_the_other_sheets_are_named_and_can_be_picked(readme):
    book = Workbook()
    book.active.title = "Read me"
    for row in readme:
        book.active.append(row)
    answers = book.create_sheet("Answers")
    for row in (["output", "contains"], ["Lima", "Lima"]):
        answers.append(row)
    book.save("a.xlsx")
    with pytest.raises(InputError, match="other sheets are 'Answers': pick one with --sheet"):
        score_dataset("a.xlsx")
    assert CliRunner().invoke(main, ["score", "a.xlsx", "--sheet", "answers"]).exit_code == 0
    with pytest.raises(InputError, match="Did you mean 'Answers'"):
        score_dataset("a.xlsx", sheet="Anwsers")
    for source in (saved("output\na\n"), [{"output": "a"}]):
        with pytest.raises(InputError, match=r"--sheet is for an \.xlsx workbook"):
            score_dataset(source, checks=ANY, sheet="Answers")


@pytest.mark.parametrize(
    "long", ["x" * 32_768, "😀" * 17_000, ["passage"] * 5000], ids=["text", "emoji", "list"]
)
def test_a_cell_too_long_for_excel_is_refused_before_any_call(long):
    judge = Judge("Good?", model=ScriptedModel(never_called))
    with pytest.raises(InputError, match="row 2, column 'extra' has a cell over Excel's limit"):
        score_dataset([{"output": "a"}, {"output": "b", "extra": long}], judge, out="b.xlsx")


def test_a_byte_order_mark_is_written_on_request():
    source = saved("output,contains\nPerú,ú\n")
    assert CliRunner().invoke(main, ["score", source, "--out", "b.csv", "--bom"]).exit_code == 0
    assert Path("b.csv").read_bytes().startswith(b"\xef\xbb\xbfoutput,")
    assert values("b.csv")[0][0] == "Perú"
    score_dataset(source, out="c.csv")
    assert Path("c.csv").read_bytes().startswith(b"output,")
    for out in ("b.jsonl", None):
        with pytest.raises(InputError, match="--bom is for CSV"):
            score_dataset(source, Judge("Good?", model=ScriptedModel(never_called)), out=out, bom=True)


@seed(1)
@given(
    rows=st.lists(
        st.lists(st.tuples(st.text('a,"\n ', max_size=5), st.text(" ", max_size=2)), min_size=2, max_size=2),
        min_size=1,
        max_size=4,
    )
)
def test_spaces_after_a_closing_quote_are_read_as_pandas_reads_them(rows):
    lines = (",".join('"x{}"{}'.format(text.replace('"', '""'), gap) for text, gap in row) for row in rows)
    text = "input,output\n" + "\n".join(lines)
    assert values(saved(text)) == pd.read_csv(io.StringIO(text), dtype=str).to_numpy().tolist()


@pytest.mark.parametrize("row", ['"a" ,"He said "no" twice"', '"a" ,"never closed\nq,b', '"a" b,c'])
def test_other_text_after_a_closing_quote_is_refused(row):
    with pytest.raises(InputError, match=r"row 3 \(line 4\): a quote is not closed"):
        values(saved(f'input,output\n"two\nlines" ,b\n{row}\n'))


@pytest.mark.parametrize(
    ("cell", "wanted"),
    [
        ('contains-all:"1,200",seats', ["1,200", "seats"]),
        ('contains-all: a , "b, c" ,,d', ["a", "b, c", "d"]),
        (r'contains-all:"say \"hi\", ""twice""",5" disk', ['say "hi", "twice"', '5" disk']),
    ],
)
def test_promptfoo_lists_may_quote_their_items(cell, wanted):
    assert score_dataset([{"output": "a", "__expected": cell}])[0].case.contains == wanted


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        ("1,200", "1200"),
        ("$1,200.50", "1200.5"),
        ("15%", "15%"),
        ("1 200", "1200"),
        ("(20)", "-20"),
        ("-0.5", "-0.5"),
    ],
)
@pytest.mark.parametrize("check", [{"column": "total"}, {"value": {"column": "Total"}, "pick": "last"}])
def test_a_number_from_a_column_is_read_as_people_write_it(cell, said, check):
    rows = [{"output": f"It is {said}", "TOTAL": cell}, {"output": "It is 7", "TOTAL": cell}]
    assert [result.passed for result in score_dataset(rows, checks={"number": check})] == [True, False]


@pytest.mark.parametrize("cell", ["15,5", "0,125", "1.200,50", "many"])
def test_a_number_in_doubt_is_refused_with_its_row(cell):
    with pytest.raises(InputError, match=rf"row 1, column 'TOTAL': .*'{cell}'"):
        score_dataset([{"output": "a", "TOTAL": cell}], checks={"number": {"column": "total"}})


@pytest.mark.parametrize(
    "last", ["Total,,,2", "TOTAL:,,,", "Average,,,50%", ",Grand total,,$1.5", "Summe,,,2"]
)
def test_a_row_of_totals_is_left_out_with_a_note(last):
    source = saved(f"id,input,output,label\n1,Peru?,Lima,1\n2,Chile?,,1\n{last}\n")
    report = score_dataset(source, checks=ANY)
    assert [result.name for result in report] == ["1", "2"]
    assert "as totals: row 4" in " ".join(report.about.notes)
    assert len(score_dataset(source, checks=ANY, totals="keep")) == 3


@pytest.mark.parametrize("rows", ["2+2?,4\nTotal,4", "Total,\n2+2?,4"])
def test_a_row_that_may_be_real_needs_a_choice(rows):
    source = saved(f"input,output\n{rows}\n")
    with pytest.raises(InputError, match=r"'Total' may be a row of totals.*--totals skip.*--totals keep"):
        score_dataset(source, checks=ANY)
    assert [len(score_dataset(source, checks=ANY, totals=choice)) for choice in ("skip", "keep")] == [1, 2]


@pytest.mark.parametrize("row", ["Total cost of 3 pens?,6", "Sum 2 and 3,5", "mean,unkind", "Which?,Average"])
def test_real_rows_are_never_taken_for_totals(row):
    assert len(score_dataset(saved(f"input,output\nq,a\n{row}\n"), checks=ANY, totals="skip")) == 2


def scored(count=30):
    return [{"id": f"r{at}", "output": f"answer {at}", "theirs": at % 2, "label": "?"} for at in range(count)]


def labels(rows, header=("ID", "label")):
    with Path("labels.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return "labels.csv"


def test_labels_are_joined_by_id_in_any_order():
    file = labels([(f"r{at}", at % 2) for at in reversed(range(4, 32))], ("ID", "Verdict"))
    report = calibrate(None, scored(), scores="theirs", labels_file=file, map={"label": "verdict"})
    assert (report.rows, report.raw.accuracy.value) == (26, 1)
    assert "no row with the id 'r31'. Labels left out for that reason: 2." in " ".join(report.notes)


def test_joined_labels_correct_a_pass_rate_as_a_column_does():
    judge = Judge("Good?", model=ScriptedModel(lambda _: {"reason": "Fine", "score": 1}))
    own = [row | {"label": at % 2 if at < 20 else None} for at, row in enumerate(scored(40))]
    file = labels([(row["id"], row["label"]) for row in own[::-1]])
    joined = score_dataset(scored(40), judge, labels="random", labels_file=file)
    assert joined.summary.corrected == score_dataset(own, judge, labels="random").summary.corrected
    assert joined.summary.corrected is not None
    assert list(joined.to_pandas().loc[1, ["label", "joined_label"]]) == ["?", "1"]
    with pytest.raises(InputError, match="never overwritten"):
        score_dataset(scored(), judge, labels_file=file, out=file)


@pytest.mark.parametrize(
    ("rows", "header", "message"),
    [
        ([("r1", 1), ("r1", 0)], ("id", "label"), "labels.csv, row 3: an earlier row has the id 'r1'"),
        ([("x", 1)], ("id", "label"), "no row with the id 'x', or with any other"),
        ([("", 1)], ("id", "label"), "row 2: the label has no id"),
        ([("r1", "maybe")], ("id", "label"), r"labelled in labels.csv, row 2.*'maybe' is not a label"),
        ([("r1", 1)], ("key", "label"), "labels.csv has no `id` column"),
        ([("r1", 1)], ("id", "grade"), "labels.csv has no `label` column"),
    ],
)
def test_labels_that_cannot_be_joined_are_refused(rows, header, message):
    with pytest.raises(InputError, match=message):
        calibrate(None, scored(), scores="theirs", labels_file=labels(rows, header))


def test_labels_may_be_joined_by_trace_id():
    judge = Judge("Good?", model=ScriptedModel(lambda _: {"reason": "Fine", "score": 1}))
    file = labels([(f"r{at}", at % 2) for at in range(12)], ("traceId", "label"))
    assert score_dataset(scored(), judge, labels="random", labels_file=file).summary.corrected.labels == 12


def test_only_the_random_labels_of_a_review_correct_a_pass_rate():
    judge = Judge("Good?", model=ScriptedModel(lambda _: {"reason": "Fine", "score": 1}))
    rows = [(f"r{at}", "answer", "completed", 1, 1 if at < 12 else "") for at in range(30)]
    file = labels(rows, ("id", "output", "status", "label", "random_label"))
    assert score_dataset(scored(), judge, labels="random", labels_file=file).summary.corrected.labels == 12


def test_joined_labels_reach_pairs_tuning_and_review():
    options = {"labels_file": labels([("r1", "b")])}
    pairs = [{"id": f"r{at}", "output_a": "x", "output_b": "y"} for at in range(2)]
    judge = Judge("Score it.", ScriptedModel(lambda _: {"reason": "same", "winner": "tie"}))
    assert [pair.label for pair in pairwise(judge, pairs, **options).pairs] == [None, "b"]
    options = {"labels_file": labels([(f"r{at}", at % 2) for at in range(40)])}
    assert len(ReviewedRows(read_table(scored(50)), ":memory:", options, None).given) == 40
    assert {row.label for row in SplitRows(read_table(scored(50)), Store(), options, None).non_test} == {
        True,
        False,
    }


def test_labels_that_count_from_0_are_not_joined_to_row_numbers():
    with pytest.raises(InputError, match=r"no row with the id '0'.*--map id=COLUMN"):
        score_dataset([{"output": "a"}] * 2, checks=ANY, labels_file=labels([(0, 1), (1, 0)]))


def test_everything_is_written_as_utf8_whatever_the_systems_encoding():
    source = saved("output,contains\n東京,大阪\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": ""}
    files = {
        "--out": "b.csv",
        "--save": "b.json",
        "--html": "b.html",
        "--junit": "b.xml",
        "--markdown": "b.md",
    }
    command = [sys.executable, "-c", "from judge.cli import main; main()", "score", source]
    command += [word for pair in files.items() for word in pair]
    printed = subprocess.run(command, env=os.environ | ascii_only, capture_output=True, check=True).stdout
    for written in (printed, *(Path(name).read_bytes() for name in files.values())):
        assert "大阪".encode() in written


def test_yaml_is_measured_with_its_aliases_filled_in():
    def aliased(count):
        return f"text: &a {'x' * 900_000}\nall: [{', '.join(['*a'] * count)}]"

    assert len(parse_yaml(aliased(10), "a.yaml")["all"]) == 10
    with pytest.raises(InputError, match="once its aliases"):
        parse_yaml(aliased(3000), "a.yaml")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.parametrize(
    "write",
    [
        "from judge.score_map.calibration import shipped_calibrations as s; "
        "[*s().values()][0].save('old.json')",
        "from judge.files.write import write_table; write_table('old.json', ['a'], [{'a': 1}])",
    ],
)
def test_sigterm_during_a_write_leaves_no_stray_file(write):
    saved("old", "old.json")
    stop = "import os, signal; os.fsync = lambda _: signal.raise_signal(signal.SIGTERM)"
    assert subprocess.run([sys.executable, "-c", f"{stop}\n{write}"]).returncode == 128 + signal.SIGTERM
    assert [(path.name, path.read_bytes()) for path in Path().iterdir()] == [("old.json", b"old")]


def test_an_error_cell_that_says_false_is_no_error():
    book = workbook(("output", "error"), ("a", False), ("b", "FALSE"), ("c", True), ("d", "boom"))
    text = saved("output,error\na,FALSE\nb, False \nc,TRUE\nd,boom\n")
    for source in (book, text):
        statuses = [result.status for result in score_dataset(source, checks=ANY)]
        assert statuses == ["passed", "passed", "incomplete", "incomplete"]
