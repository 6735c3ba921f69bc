"""Queues, labels, exports and the corrected rate of `judge review`, over HTTP."""

import json
import re
import signal
import socket
import sys
from pathlib import Path

import pytest
from support import answer_in, cli, echo_judge, read_csv, scored, write_jsonl
from support.reviewing import STORE, answers, lenient_judge, lenient_reply, process, serving, truth

from judge import Case, Judge, Rubric, Run, ScriptedModel, Tuning, evaluate, score_dataset
from judge.common.errors import InputError
from judge.models.base import Price
from judge.reports.report import Report
from judge.review.edited_rubric import read_form, read_text
from judge.store.database import Store
from judge.store.labels import saved_entries
from judge.store.shown import shown_keys

STRICT = "text: Is it helpful? Fail evasions."


def saved():
    return saved_entries(Store(STORE))


def exported(source):
    assert cli("review", source, "--export", "out.jsonl").exit_code == 0
    return {row["id"]: row for row in map(json.loads, Path("out.jsonl").read_text().splitlines())}


def walk(client, count, view="random", label=None):
    return [(client.up(view), client.label(label, view))[0] for _ in range(count)]


def test_the_random_order_is_seeded_and_ignores_the_order_of_the_file():
    rows = answers(40)
    with serving(rows) as client:
        assert client.up() == client.up()  # a row that is left is offered again
        order = walk(client, 6)
    with serving(rows[::-1], rater="ben") as client:
        assert walk(client, 6) == order != [row["id"] for row in rows[:6]]
    with serving(rows, rater="cy", seed=1) as client:
        assert walk(client, 6) != order


def test_a_label_follows_its_content_and_never_a_changed_answer():
    rows = answers(10)
    with serving(rows) as client:
        kept, changed = walk(client, 2, label="pass")
    later = [row | {"output": "new"} if row["id"] == changed else row for row in rows] + answers(5, 10)
    later = [row | {"id": f"moved-{row['id']}"} for row in reversed(later)]
    found = exported(write_jsonl("later.jsonl", later))
    assert [id for id, row in found.items() if row["label"]] == [f"moved-{kept}"]


def test_undo_brings_back_the_row_its_note_and_the_label_before():
    with serving(answers(10)) as client:
        first = client.up()
        client.label("skip")
        assert client.up("skipped") == first != client.up()
        number = client.label("fail", "skipped", note="too vague")
        assert [(it.queue, it.passed, it.rater) for it in saved()] == [("random", False, "ana")]
        assert client.up("skipped") is None
        page = client.ask("undo", {"number": number})
        assert first in page and 'value="too vague"' in page
        assert [it.passed for it in saved()] == [None]
        assert "gone" in client.ask("undo", {"number": number}, 400)


def test_raters_work_apart_and_meet_in_the_disagreements():
    path = write_jsonl("rows.jsonl", answers(10))
    with serving(path) as ana, serving(path, rater="ben") as ben:
        first, number = ana.up(), ana.label("pass", note="fine")
        assert ben.up() == first
        ben.ask("undo", {"number": number}, 400)
        ben.label("fail")
        assert ana.up("disagreements") == first
    row = exported(path)[first]
    assert (row["label"], row["labels"]) == (None, {"ana": "pass", "ben": "fail"})
    assert row["label_note"] == "ana: fine" and "random_label" not in row


def test_the_verdict_is_not_sent_until_the_label_is_given():
    report = score_dataset(answers(20), lenient_judge(), store=STORE)
    with serving(report) as client:
        for path in ("", "turn", "results", "rubric"):
            assert "REASON" not in client.ask(path) and "0.95" not in client.ask(path).partition("</head>")[2]
        client.ask("verdict", {"number": 1}, 400)
        client.ask("verdict", {"number": client.label("skip")}, 400)
        assert "REASON" in client.ask("verdict", {"number": client.label()})
        assert "REASON" not in client.ask("export", format="csv")


def test_the_least_certain_and_the_disagreements_come_from_the_files_last_report():
    rows = [{"id": score, "output": score} for score in ("1", "0.9", "0.1", "0.72", "0", "0.6")]
    path = write_jsonl("rows.jsonl", rows)
    with serving(path) as client:
        assert "needs the judge's verdicts" in client.ask("turn", view="uncertain")
    score_dataset(path, echo_judge(), store=STORE)
    score_dataset(path, echo_judge(), store=STORE, limit=2)
    with serving(path) as client:
        assert walk(client, 4, "uncertain", "pass") == ["0.72", "0.6", "0.9", "0.1"]
        assert client.up("uncertain") is None
        assert "disagrees" in client.ask("verdict", {"number": 2})
        assert shown_keys(Store(STORE)) == {saved()[1].key}
        assert walk(client, 2, "disagreements", "pass") == ["0.1", "0.6"]
        assert client.up("disagreements") is None


@pytest.mark.parametrize("grouped", [False, True])
def test_only_the_random_queue_corrects_the_rate_and_every_route_gives_the_same(grouped):
    rows = answers(120) + [{"id": f"crash-{n}", "output": "", "error": "boom"} for n in range(5)]
    rows = [row | {"group": n // 3} if grouped else row for n, row in enumerate(rows)]
    path = write_jsonl("rows.jsonl", rows)
    score_dataset(path, lenient_judge(), store=STORE)
    with serving(path) as client:
        walk(client, 12, "uncertain", "fail")
        sample = walk(client, 30)
        walk(client, 5, "disagreements", "pass")
        page = client.ask("results")
        Path("labels.csv").write_text(client.ask("export", format="csv"))
    outputs = {row["id"]: row["output"] for row in rows}
    by_hand = {id: truth(outputs[id]) for id in sample}
    expected = score_dataset(path, lenient_judge(), labels="random", labels_by_id=by_hand).summary.corrected
    assert expected.labels == 30 and f"By the labels, {expected.rate.show('.1%')} of" in page
    assert score_dataset(path, lenient_judge(), labels="review", store=STORE).summary.corrected == expected
    assert sum(bool(row["label"]) for row in read_csv("labels.csv")) > 30
    for options in ({}, {"map": {"label": "label"}}):
        report = score_dataset("labels.csv", lenient_judge(), labels="random", **options)
        assert report.summary.corrected == expected


def test_old_random_labels_do_not_stand_for_new_rows_until_the_draw_reaches_them():
    with serving(answers(30)) as client:
        walk(client, 15)
    extended = answers(60)
    report = score_dataset(extended, lenient_judge(), labels="review", store=STORE)
    assert any("do not count yet" in note for note in report.about.notes)
    with serving(extended) as client:
        added = 0
        while "do not count yet" in client.ask("results"):
            assert int(walk(client, 1)[0].removeprefix("row-")) >= 30
            added += 1
    corrected = score_dataset(extended, lenient_judge(), labels="review", store=STORE).summary.corrected
    assert added > 5 and corrected.labels == 15 + added
    with pytest.raises(InputError, match="no labels from the random queue"):
        score_dataset(answers(5, 900), lenient_judge(), labels="review", store=STORE)


@pytest.mark.parametrize("out", ["labels.csv", "labels.jsonl"])
def test_an_export_is_the_same_rows_to_every_command(out, provider):
    chat = [
        {"role": "user", "content": "Refund 7"},
        {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": "pay", "arguments": "{}"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "paid"},
        {"role": "assistant", "content": "right answer"},
    ]
    rows = [{"ask": row["input"], "said": row["output"], "topic": "t"} for row in answers(60)]
    rows += [{"messages": chat, "log": []}, {"said": "=wrong()", "gold": ["a", "b"], "steps": ["look"]}]
    mapping = ["--map", "input=ask", "--map", "output=said"]
    with process(write_jsonl("rows.jsonl", rows), *mapping, "--rater", "ana") as client:
        for _ in rows:
            client.label(note="why")
    assert cli("review", "rows.jsonl", *mapping, "--export", out).exit_code == 0
    with serving(out) as client:
        assert client.up() is None  # every row of the export is known again
    assert exported(out)["1"]["topic"] == "t"
    provider.decide = lambda body: scored(float(bool(re.search("(right|evasive) answer", str(body)))))
    judge = [
        "--rubric-text",
        "Is it helpful?",
        "--model",
        "openai/fake",
        "--api-base",
        provider.url,
        "--json",
    ]
    assert json.loads(cli("calibrate", out, *judge).stdout)["rows"] == 62
    assert json.loads(cli("score", out, *judge, "--labels", "random").stdout)["corrected"]["labels"] == 62
    assert '"note": "why"' in cli("tune", out, *judge, "--disagreements").stdout


def test_a_suites_report_is_reviewed_from_its_file():
    run = Run(output="Done.", steps=[{"name": "refund", "args": {"order": 7}}], log=["refund-issued 7"])
    case = Case(name="refund", inputs=["Refund 7", "Pay me back"], contains="Done")
    evaluate(lambda _: run, [case], repeats=2).save("report.json")
    with serving(Report.load("report.json")) as client:
        assert "refund-issued 7" in (page := client.ask("turn")) and '{"order": 7}' in page
        walk(client, 2, label="pass")
        assert client.up() is None
    assert [row["label"] for row in exported("report.json").values()] == ["pass"] * 4


def test_test_rows_stay_out_of_every_view():
    rows, judge = answers(80, labelled=True), lenient_judge()
    with serving(rows, judge) as client:
        assert not judge.model.calls and "has not been run" in client.ask("rubric") and not judge.model.calls
        assert client.job("run", text=STRICT) is None
        assert client.job("judge") is None
        split_of = Tuning(lenient_judge(), rows, store=STORE).split_of
        evasive = {row["id"] for row in rows if "evasive" in row["output"]}
        train = {id for id in evasive if split_of(id) == "train"}
        assert set() < train < evasive
        assert set(re.findall(r"row-\d+", client.ask("standing"))) == train
        assert "Is it helpful?\n" in client.ask("restore", {"number": 0})
        assert set(re.findall(r"row-\d+", client.ask("standing"))) == train
        assert set(walk(client, len(train), "disagreements")) == train and not client.up("disagreements")
        for _ in range(15):
            hidden = split_of(client.up()) == "test"
            assert ("REASON" not in client.ask("verdict", {"number": client.label()})) == hidden
        assert "Fail evasions." in client.ask("download", number=1)
        client.ask("download", None, 400, number=2)
        client.ask("restore", {"number": 9}, 400)


def test_the_tuning_is_finished_on_the_command_line(provider):
    provider.decide = lambda body: lenient_reply(body["messages"])
    path = write_jsonl("rows.jsonl", answers(200, labelled=True))
    judge = ["--rubric-text", "Is it helpful?", "--model", "openai/fake", "--api-base", provider.url]
    with process(path, *judge) as client:
        assert client.job("run", text="Is it helpful? Fail evasions.") is None
        name = re.search(r"--name (\S+) --finish", client.ask("prove"))[1]
    assert cli("review", path, "--export", "labels.csv").exit_code == 0
    done = cli("tune", "labels.csv", *judge, "--name", name, "--finish", "--probe-rows", 0, "--json")
    assert '"finding": "improved"' in done.stdout


def test_one_cap_holds_for_all_that_the_page_spends(provider):
    judge = Judge("Is it helpful?", "openai/fake", api_base=provider.url, price=Price(10, 10))
    provider.decide = lambda body: lenient_reply(body["messages"])
    with serving(answers(200, labelled=True), judge, max_cost_usd=0.1) as client:
        assert "cap of $0.1" in client.job("run", text=STRICT)
        spent = provider.count
        assert client.job("judge") is None
        assert "Rows with no verdict" in client.ask("results")
    # The starting rubric's prompt is no longer, so at most a call or two more fit.
    assert 10 < spent <= provider.count <= spent + 2


def test_a_fatal_error_is_shown_and_costs_no_label(provider):
    provider.decide = lambda body: "401"
    judge = Judge("Is it helpful?", "openai/fake", api_base=provider.url, api_key="sk-secret-0123456789")
    with serving(answers(40), judge) as client:
        shown = [client.ask("verdict", {"number": client.label()}) for _ in range(8)]
        assert any("Incorrect API key" in it for it in shown) and len(saved()) == 8
        assert "Incorrect API key" in (error := client.job("run", text=STRICT)) and "sk-secret" not in error


def test_labelling_goes_on_during_a_run_which_can_be_stopped(provider):
    provider.decide = lambda body: "hung"
    with serving(answers(40, labelled=True), Judge("Good?", "openai/fake", api_base=provider.url)) as client:
        client.ask("run", {"text": STRICT})
        assert "under way" in client.ask("judge", {}, 400)
        client.label()
        assert "Stopped" in client.job("stop")


def test_an_edited_rubric_is_only_ever_text():
    Path("secret.txt").write_text("SECRET")
    Path("planted.py").write_text("def run(*_): ...")
    prompts = []
    judge = Judge("Good?", ScriptedModel(lambda call: prompts.append(call.messages) or scored(1)))
    with serving(answers(20, labelled=True), judge) as client:
        for text in (
            "text: !!python/name:planted.run",
            "text: !!python/object/apply:planted.run []",
            "text: !include secret.txt",
            "text: a\nfunction: planted:run",
            "text: a\nrubric: secret.txt",
            "criteria: [{name: a, question: b, local_prompt: '{output} {path}'}]",
            "text: a\n  b: [",
            "",
        ):
            assert "The rubric" in client.job("run", text=text), text
        for text in ("secret.txt", "function: planted:run", "text: secret.txt", "text: '{{ 7 * 7 }}'"):
            assert client.job("run", text=text) is None
        assert "{{ 7 * 7 }}" in client.ask("rubric")
    assert "secret.txt" in str(prompts) and "SECRET" not in str(prompts) and "planted" not in sys.modules
    assert all(answer_in(prompt) for prompt in prompts)


def test_a_killed_server_loses_no_label_and_prune_removes_none():
    path = write_jsonl("rows.jsonl", answers(30))
    with process(path, "--rater", "ana") as client:
        done, following = walk(client, 7), client.up()
        client.child.send_signal(signal.SIGKILL)
    assert cli("prune", "--keep", 0, "--calls").exit_code == 0
    assert {id for id, row in exported(path).items() if row["label"]} == set(done)
    with process(path, "--rater", "ana") as client:
        assert client.up() == following
        client.ask("turn", None, 400, view="other")
        client.child.send_signal(signal.SIGINT)
        assert client.token not in "".join(client.child.communicate()) and client.child.returncode == 0


def test_the_guards():
    with serving(answers(5)) as client:
        token, port = {"token": client.token}, client.base_url.port
        key = re.search(r'data-row="(\w+)"', client.ask("turn"))[1]
        label = {"key": key, "queue": "random", "label": "pass"}
        refused = [
            *({"params": {"token": it}} for it in ("", "x", client.token[:-1], client.token + "x", "é")),
            {},
            *({"params": token, "headers": {"Host": it}} for it in (f"example.test:{port}", "127.0.0.1:1")),
            *(
                {"params": token, "headers": {"Origin": it}}
                for it in ("null", "http://example.test", f"http://127.0.0.1:{port + 1}")
            ),
        ]
        for request in refused:
            for path in ("/", "/turn", "/export", "/rubric", "/results", "/nowhere"):
                reply = client.get(path, **request)
                assert reply.status_code == 403 and client.token not in reply.text
            assert client.post("/label", json=label, **request).status_code == 403
        assert client.get("/label", params=token | label).status_code == 405
        assert client.post("/label", params=token, content=b"{").status_code == 400
        for change in ({"note": "x" * 2001}, {"label": "maybe"}, {"key": "other"}, {"queue": "skipped"}):
            client.ask("label", label | change, 400)
        client.ask("label", label | {"note": "x" * 1_000_000}, 413)
        assert client.post("/label", params=token, content=iter([b" " * 1_000_001])).status_code == 413
        assert not saved()
        headers = client.get("/", params=token).headers
        assert headers["referrer-policy"] == "no-referrer" and "set-cookie" not in headers
        policy = headers["content-security-policy"]
        assert (
            "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        )
        own = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
        assert client.post("/label", params=token, json=label, headers=own).status_code == 200
        assert client.link.startswith("http://127.0.0.1:")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv"], "no file or dataset named"),
        (["last"], "no store"),
        (["rows.jsonl", "--rater", " "], "--rater"),
        (["rows.jsonl", "--store", ":memory:"], "would be lost"),
        (["rows.jsonl", "--export", "rows.jsonl"], "never overwritten"),
        (["rows.jsonl", "--export", "labels.csv"], "no store"),
        (["rows.jsonl", "--map", "label=input"], "--map label="),
    ],
)
def test_bad_usage_is_named(arguments, message):
    write_jsonl("rows.jsonl", answers(3))
    done = cli("review", *arguments, "--no-browser")
    assert done.exit_code == 2 and message in done.output


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = cli("review", write_jsonl("rows.jsonl", answers(3)), "--port", taken.getsockname()[1])
    assert done.exit_code == 2 and "another --port" in done.output


def test_a_note_stays_with_its_row_until_its_rater_removes_it():
    rows = [{"id": "only", "output": "evasive answer", "note": "from the file"}]
    with serving(score_dataset(write_jsonl("rows.jsonl", rows), lenient_judge(), store=STORE)) as client:
        client.label("skip", note="dodges it")
        client.label("fail", "skipped")
        seen = client.label("fail", "disagreements")
        assert exported("rows.jsonl")["only"]["label_note"] == "dodges it"
        change = {"key": saved()[0].key, "label": "note", "note": ""}
        assert "another tab" in client.ask("change", change | {"seen": seen - 1}, 409)
        client.ask("change", change | {"seen": seen})
        assert exported("rows.jsonl")["only"]["label_note"] == "from the file"


def test_a_label_that_the_judge_has_disputed_is_changed_outside_the_sample():
    rows = [{"id": "only", "output": "evasive answer"}]
    with serving(score_dataset(write_jsonl("rows.jsonl", rows), lenient_judge(), store=STORE)) as client:
        seen = client.label("fail")
        assert "disagrees" in client.ask("verdict", {"number": seen})
        client.ask("change", {"key": saved()[0].key, "label": "pass", "seen": seen})
        assert "keeps your first label, fail" in client.ask("labels")
    row = exported("rows.jsonl")["only"]
    assert (row["label"], row["random_label"]) == ("pass", "fail")


def test_the_files_own_raters_are_settled_and_keep_their_labels():
    rows = [
        {"id": "a", "output": "x", "labels": ["pass", "fail"]},
        {"id": "b", "output": "y", "labels": [1, 1]},
    ]
    with serving(write_jsonl("rows.jsonl", rows)) as client:
        page = client.ask("raters")
        assert "differ on 1 of the 2 rows" in page
        settling = {"key": re.search(r'data-row="(\w+)"', page)[1], "label": "fail", "seen": 0}
        client.ask("settle", settling)
        client.ask("settle", settling | {"label": "pass"}, 409)
    row = exported("rows.jsonl")["a"]
    assert (row["label"], row["labels"]) == ("fail", ["pass", "fail"])


def test_the_form_keeps_what_it_does_not_show_and_names_what_is_wrong():
    fields = Rubric.load("correctness").model_dump(mode="json")
    assert read_form(fields) == Rubric.load("correctness")
    fields["criteria"][1:] = [{"name": "", "question": "Is it kind?"}, {"name": "", "question": ""}]
    rubric = read_form(fields)
    assert [it.name for it in rubric.criteria] == ["correct", "2 is it kind"] and rubric.criteria[
        0
    ].local_prompt
    assert [list(it.grades) for it in rubric.examples] == [["correct"]] * 2
    with pytest.raises(InputError, match="in which yes is good"):
        read_form({"criteria": [{"question": "Rude?", "weight": -1}]})


@pytest.mark.parametrize(
    "words",
    ["Score: 1 if right: else 0", "criteria: be kind", "name: the customer\n- tone: warm", "[a]: {b}"],
)
def test_plain_words_may_hold_colons(words):
    assert read_text(words, Rubric.load("correctness")) == Rubric(
        words, name="correctness", needs="reference"
    )
