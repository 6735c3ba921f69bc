import csv
import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import cli, read_csv
from support.traces import agent_trace, append, export, span, tool_span
from support.watching import CHECKS, PEERS, ROOT

from judge import InputError, Judge, ScriptedModel, score_dataset


def graded(source, checks=CHECKS, **options):
    return score_dataset(source, checks=checks, **options)


def of_spans(*spans, **options):
    return graded([export(spans)], **options)


def open_inference(number, parent, kind, start=0, end=100, **attributes):
    named = {key.replace("__", "."): value for key, value in attributes.items()}
    return span(0, number, parent, kind.lower(), {"openinference.span.kind": kind, **named}, start, end)


@pytest.mark.skipif(
    not PEERS.exists(), reason="the instrumentations are not installed; .ci/run installs them"
)
def test_the_traces_of_real_instrumentations_are_read(tmp_path):
    script = ROOT / "tests/support/peer_traces.py"
    subprocess.run([PEERS, script, tmp_path], check=True, env=os.environ | {"LANGSMITH_TRACING": "false"})
    files = sorted([*tmp_path.glob("*.jsonl"), *tmp_path.glob("*.console")])
    assert len(files) == 12
    for path in files:
        report = graded(path, {"equals": "It cost $15.", "steps": [{"name": "lookup", "args": {"order": 7}}]})
        ((cells, result),) = report.saved.rows()
        assert (result.status, result.case.group, cells["service.version"]) == ("passed", "s1", "1.4"), path
        assert "What did order 7 cost?" in str(result.case.input) and result.run.steps[0].result == "$15", (
            path
        )
        retrieves = path.stem in ("langfuse_sdk", "openinference_langgraph")
        assert result.case.context == (["Order 7 was a lamp, at $15."] if retrieves else None), path


@pytest.mark.parametrize("name", ["traces.jsonl", "traces.json", "traces.jsonl.gz", "traces"])
def test_spans_on_any_lines_make_one_row_for_each_trace(name):
    first, second = agent_trace(0), agent_trace(1, "No idea.", "wipe")
    lines = [[first[0], second[2]], [second[0], first[1]], [first[1]], [first[2], second[1]]]
    text = "".join(f"{json.dumps(export(spans))}\n" for spans in lines).encode()
    Path(name).write_bytes(gzip.compress(text) if name.endswith(".gz") else text)
    report = graded(name)
    assert [(it.status, bool(it.forbidden), len(it.run.steps)) for it in report] == [
        ("passed", False, 1),
        ("failed", True, 1),
    ]
    assert (report[0].name, report[0].case.input, report[0].run.seconds) == (
        f"{1:032x}",
        "What did order 0 cost?",
        0.1,
    )


def test_attributes_are_columns_and_never_taken_for_fields():
    traces = [
        export(agent_trace(n, team="ab"[n % 2], status="open", prompt="v3"), str(n % 2)) for n in range(4)
    ]
    Path("checks.yaml").write_text("contains: $15")
    flags = [
        "--checks",
        "checks.yaml",
        "--by",
        "service.version",
        "--by",
        "team",
        "--out",
        "out.csv",
        "--json",
    ]
    done = json.loads(cli("score", append("traces.jsonl", *traces), *flags).stdout)
    assert (done["passed"], sorted(done["by"]["team"]), sorted(done["by"]["service.version"])) == (
        4,
        ["a", "b"],
        ["0", "1"],
    )
    row = read_csv("out.csv")[0]
    assert (row["attribute.status"], row["time"], row["gen_ai.request.model"]) == (
        "open",
        "2026-09-21T14:13:20.000Z",
        "m",
    )
    assert graded("out.csv").summary.passed == 4


def test_other_commands_take_traces():
    append("traces.jsonl", *(export(agent_trace(n)) for n in range(2)))
    assert "What did order 1 cost?" in cli("draft", "traces.jsonl", 2, "--span", "chat*").stdout


def test_a_span_is_picked_by_name():
    title = open_inference(9, 1, "LLM", 95, 99, output__value="A title") | {"name": "make title"}
    spans = [*agent_trace(0), title]
    assert [it.run.output for it in of_spans(*spans, span="make title")] == ["A title"]
    assert [it.run.output for it in of_spans(*spans, span="execute_tool *")] == ["$15"]
    assert [it.run.output for it in of_spans(*spans)] == ["It cost $15."]
    with pytest.raises(InputError, match="Did you mean 'make title'"):
        of_spans(*spans, span="make titel")
    with pytest.raises(InputError, match="holds none"):
        graded([{"output": "Hi"}], span="chat")


def test_what_is_missing_from_a_trace_is_never_a_pass():
    tool, model, _ = agent_trace(0)
    rootless = of_spans(tool, model)[0]
    assert rootless.status == "unscored" and "no root span" in rootless.failures[-1]
    assert of_spans(tool_span(0, "wipe"), model)[0].forbidden
    assert of_spans(tool, model, span="chat m")[0].run.output == "It cost $15."
    silent = of_spans(span(0, 1, None, "chat", {"gen_ai.operation.name": "chat"}))[0]
    assert silent.status == "unscored" and "capture" in silent.failures[-1]
    cut = span(
        0, 1, None, "chat", {"gen_ai.operation.name": "chat", "gen_ai.output.messages": '[{"role": "a'}
    )
    assert "cut short" in of_spans(cut)[0].failures[-1]
    hidden = open_inference(1, None, "LLM", input__value="__REDACTED__", output__value="__REDACTED__")
    assert of_spans(hidden)[0].status == "unscored"


def test_a_trace_that_lacks_a_span_between_others_does_not_pass():
    tool, model, root = agent_trace(0)
    inner = span(0, 8, 7, "GET", {})
    assert "parent of the span 'GET'" in of_spans(tool, model, inner, root)[0].failures[-1]
    assert of_spans(tool, model, root | {"parentSpanId": "ab"})[0].passed


@pytest.mark.parametrize("blank", ["", " \n", "<think>Hm.</think>"])
def test_a_blank_reply_passes_no_prohibition(blank):
    checks = {"not_contains": "secret"}
    result = of_spans(*agent_trace(0, blank), checks=checks)[0]
    assert result.status == "incomplete" and "blank" in result.run.error
    returned = open_inference(1, None, "CHAIN", output__value=json.dumps({"answer": blank}))
    assert of_spans(returned, checks=checks)[0].status == "unscored"
    assert of_spans(*agent_trace(0, blank, "wipe"))[0].forbidden


def test_a_picked_tool_with_no_recorded_result_is_unscored():
    tool = open_inference(1, None, "TOOL")
    assert of_spans(tool, span="tool", checks={"not_contains": "secret"})[0].status == "unscored"


def test_errors_and_cut_off_replies_are_incomplete():
    *children, root = agent_trace(0)
    crashed = of_spans(*children, root | {"status": {"code": 2, "message": "out of memory"}})[0]
    assert (crashed.status, crashed.run.error) == ("incomplete", "out of memory")
    message = {
        "llm__output_messages__0__message__role": "assistant",
        "llm__output_messages__0__message__content": "$15",
    }
    assert of_spans(open_inference(1, None, "LLM", **message))[0].passed
    assert (
        of_spans(open_inference(1, None, "LLM", **message, llm__finish_reason="length"))[0].status
        == "incomplete"
    )


def test_the_reply_is_what_the_outer_span_returned():
    model = open_inference(2, 1, "LLM", 10, 20, input__value="Prompt", output__value="It cost $15.")
    step = open_inference(3, 1, "CHAIN", 30, 40, output__value="__end__")
    outputs = {
        "Sorry.": "Sorry.",
        '{"answer": "Sorry.", "context": ["It cost $15."]}': "Sorry.",
        '{"question": "Cost?", "draft": "It cost $15."}': "It cost $15.",
    }
    for returned, reply in outputs.items():
        root = open_inference(1, None, "CHAIN", input__value='{"question": "Cost?"}', output__value=returned)
        result = of_spans(model, step, root)[0]
        assert (result.case.input, result.run.output) == ("Cost?", reply)
    assert (
        of_spans(model, step, open_inference(1, None, "CHAIN", input__value="Cost?"))[0].run.output
        == "It cost $15."
    )


def test_passages_come_in_order_and_a_reranker_replaces_them():
    found = {f"retrieval__documents__{n}__document__content": f"p{n}" for n in reversed(range(12))}
    spans = [
        open_inference(2, 1, "RETRIEVER", **found),
        open_inference(1, None, "CHAIN", output__value="$15"),
    ]
    assert of_spans(*spans)[0].case.context == [f"p{n}" for n in range(12)]
    kept = open_inference(3, 1, "RERANKER", reranker__output_documents__0__document__content="p4")
    assert of_spans(*spans, kept)[0].case.context == ["p4"]


def test_traces_with_no_model_are_left_out_and_counted():
    health = span(5, 1, None, "GET /health", {})
    report = of_spans(health, *agent_trace(0))
    assert len(report) == 1 and any("1 of the 2 traces" in note for note in report.summary.notes)
    with pytest.raises(InputError, match="no span of a model"):
        of_spans(health)


def observations(camel=True):
    def one(id, parent, kind, name, given, returned, **more):
        times = {"startTime": "2026-09-01T10:00:00.000Z", "endTime": "2026-09-01 10:00:02.500000"}
        ids = {"id": id, "traceId": "t1", "parentObservationId": parent, "sessionId": "s1"}
        fields = {**ids, "type": kind, "name": name, **times, "input": given, "output": returned, **more}
        snake = {
            "traceId": "trace_id",
            "parentObservationId": "parent_observation_id",
            "sessionId": "session_id",
        }
        snake |= {"startTime": "start_time", "endTime": "end_time"}
        return fields if camel else {snake.get(key, key): value for key, value in fields.items()}

    asked = [{"role": "user", "content": "Cost?"}]
    return [
        one("c", "a", "GENERATION", "write", asked, {"role": "assistant", "content": "It cost $15."}),
        one("b", "a", "TOOL", "lookup", {"args": [], "kwargs": {"order": 7}}, "$15"),
        one("d", "a", "RETRIEVER", "search", "Cost?", [{"page_content": "A lamp."}]),
        one(
            "a",
            None,
            "SPAN",
            "answer",
            {"args": ["Cost?"], "kwargs": {}},
            "It cost $15.",
            metadata={"plan": "pro"},
        ),
    ]


def as_csv(rows):
    with Path("export.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[-1]))
        writer.writeheader()
        writer.writerows(
            {
                key: it and json.dumps(it) if key in ("input", "output", "metadata") else it
                for key, it in row.items()
            }
            for row in rows
        )
    return "export.csv"


TRACE = {"id": "t1", "timestamp": "2026-09-01T10:00:00Z", "name": "chat", "sessionId": "s1", "projectId": "p"}


@pytest.mark.parametrize(
    "saved",
    [
        lambda: append("export.jsonl", *observations(camel=False)),
        lambda: append("export.json", observations()),
        lambda: append("export.json", {"data": observations(), "meta": {"page": 1}}),
        lambda: append("export.jsonl", TRACE | {"observations": observations()}),
        lambda: append("export.jsonl", {"trace": TRACE, "observations": observations()}),
        lambda: as_csv(observations()),
    ],
)
def test_langfuse_exports(saved):
    ((cells, result),) = graded(path := saved()).saved.rows()
    assert (result.name, result.status, result.case.input, result.case.group) == (
        "t1",
        "passed",
        "Cost?",
        "s1",
    )
    assert (result.run.steps[0].args, result.case.context, cells["metadata.plan"]) == (
        {"order": 7},
        ["A lamp."],
        "pro",
    )
    assert [it.name for it in graded(path, span="write")] == ["c"]


def test_a_langfuse_list_of_traces_keeps_its_labels_and_shows_no_steps():
    trace = TRACE | {"input": '"Cost?"', "output": '{"answer": "It cost $15."}', "label": 1}
    ((cells, result),) = graded([trace]).saved.rows()
    assert (result.run.output, result.status, cells["label"], "span_id" in cells) == (
        "It cost $15.",
        "unscored",
        1,
        False,
    )
    judge = Judge("Right?", ScriptedModel([{"reason": "Yes.", "score": 1}]))
    assert score_dataset([trace], judge, map={"output": "name"})[0].run.output == "chat"


def test_a_damaged_file_names_its_line():
    append("traces.jsonl", export(agent_trace(0)), {"resourceSpans": [{"scopeSpans": [{"spans": [{}]}]}]})
    with pytest.raises(InputError, match="line 2: it looks like a trace"):
        graded("traces.jsonl")


KEYS = st.sampled_from(
    [
        *("gen_ai.operation.name", "gen_ai.input.messages", "gen_ai.output.messages", "gen_ai.tool.name"),
        *("openinference.span.kind", "input.value", "output.value", "llm.output_messages.0.message.role"),
        *(
            "llm.output_messages.0",
            "retrieval.documents.0",
            "llm.token_count.prompt",
            "metadata",
            "session.id",
        ),
    ]
)
VALUES = st.sampled_from(
    ["chat", "execute_tool", "LLM", "CHAIN", "RETRIEVER", "[1]", '[{"parts": 1}]', "{}", 7, "\ud800"]
)


@given(st.lists(st.tuples(st.integers(0, 3), st.dictionaries(KEYS, VALUES)), min_size=1, max_size=3))
def test_any_spans_give_a_row_that_does_not_pass_or_a_clear_error(drawn):
    spans = [span(0, number, parent, "s", found) for number, (parent, found) in enumerate(drawn, 1)]
    try:
        assert not of_spans(*spans)[0].passed
    except InputError as error:
        assert "no span of a model" in str(error)


def test_the_ids_of_one_search_are_measured():
    def search(number, *ids, kind="RETRIEVER", prefix="retrieval.documents"):
        found = {f"{prefix}.{at}.document.id": id for at, id in enumerate(ids)}
        return open_inference(number, 1, kind, **found)

    root = open_inference(1, None, "CHAIN", input__value="q", output__value="a", relevant_ids="b")
    reranker = search(3, "b", kind="RERANKER", prefix="reranker.output_documents")
    assert of_spans(root, search(2, "a", "b"), checks=None)[0].retrieval["mrr"] == 0.5
    assert of_spans(root, search(2, "a", "b"), reranker, checks=None)[0].retrieval["mrr"] == 1
    assert of_spans(root, search(2, "a"), checks=None)[0].status == "failed"
    assert of_spans(root, search(2, "b"), search(3, "a"))[0].run.retrieved_ids is None
