"""The search: its limits, its edits, and the writer."""

import asyncio
import gc
import json
import random
import re
import runpy
import sys
from functools import partialmethod
from itertools import chain
from pathlib import Path

import pytest
from support import answer_in, write_jsonl
from support.ollama_server import derived_model
from support.tuning import BETTER, START, by_the_rubric, make_judge, make_rows

from judge import Criterion, FatalError, InputError, Judge, Price, Rubric, ScriptedModel, Tuning
from judge.models.choose import choose_model
from judge.store.prune import prune
from judge.tuning import evolve
from judge.tuning.writer import read_rubric

ROWS = make_rows()
EXAMPLE = Path(__file__).parent.parent.parent / "examples/tuning"
USAGE = {"input_tokens": 1000, "output_tokens": 0}
DOLLAR_PER_THOUSAND_CALLS = Price(1, 0)


def fence(text):
    return f"Here it is:\n```\n{text}\n```"


def writing(text, **model):
    return ScriptedModel(lambda call: ScriptedModel.reply(fence(text), usage=USAGE), **model)


def criteria(**weights):
    listed = [Criterion(name=name, question=f"Is it {name}?", weight=it) for name, it in weights.items()]
    return Rubric(criteria=listed)


def by_criteria(call):
    if "criteria" not in call.schema["properties"]:
        return by_the_rubric(call)
    answer = answer_in(call.messages)
    known = {"right": not answer.startswith("wrong"), "rude": answer.startswith("rude")}
    names = call.schema["properties"]["criteria"]["properties"]
    grades = {name: known.get(name, random.Random(name + answer).random() < 0.5) for name in names}
    return {"reason": "so", "criteria": {name: {"grade": grade} for name, grade in grades.items()}}


def cached_judge(rubric):
    judge = make_judge(by_criteria, rubric)
    judge.model.cacheable = True
    return judge


def test_weights_are_refitted_for_free_and_a_useless_criterion_is_dropped():
    search = Tuning(cached_judge(criteria(right=1, rude=-1, long=5)), ROWS).search()
    start, refitted, dropped, *_ = search.tried
    assert (refitted.note, refitted.calls) == ("weights refitted", 0)
    assert start.validation.accuracy.value < 0.9 < refitted.validation.accuracy.value
    assert search.best.number == dropped.number
    assert {each.name: each.weight for each in dropped.rubric.criteria} == {"right": 5, "rude": -5}


def test_a_required_criterion_is_never_dropped():
    rule = Criterion(name="long", question="Is it long?", required=True)
    rubric = Rubric(criteria=[*criteria(right=1, rude=-1, odd=1).criteria, rule])
    dropped = Tuning(cached_judge(rubric), ROWS).search().tried[2]
    assert [each.name for each in dropped.rubric.criteria] == ["right", "rude", "long"]


def test_examples_come_from_the_train_mistakes_and_a_second_search_adds_nothing():
    def learning(call):
        taught = "impolite" in call.messages[0]["content"]
        call.messages[0]["content"] = call.messages[0]["content"].replace(START, BETTER if taught else START)
        return by_the_rubric(call)

    tuning = Tuning(make_judge(learning), ROWS)
    best = tuning.search().best
    train = {row["output"]: row["label"] for row in ROWS if tuning.split_of(row["id"]) == "train"}
    assert best.note == "graded examples added"
    assert [train[it.output] for it in best.rubric.examples] == [it.score for it in best.rubric.examples]
    assert tuning.search().calls == 0


def test_the_call_limit_is_hard_counts_retries_and_leaves_room_to_finish():
    def stammering(call):
        return by_the_rubric(call) if len(call.messages) > 2 or "7x" not in answer_in(call.messages) else "uh"

    judge = make_judge(stammering)
    tuning = Tuning(judge, ROWS, max_calls=800)
    search = tuning.search([BETTER, "Two", "Three", "Four"])
    assert "call limit" in search.stopped
    assert search.calls == len(judge.model.calls)
    report = tuning.finish()
    assert report.proven
    assert report.calls == len(judge.model.calls) <= 800


def test_the_cap_covers_the_judge_and_the_writer_and_holds_across_resumes():
    def priced():
        reply = lambda call: ScriptedModel.reply(by_the_rubric(call), usage=USAGE)  # noqa: E731
        return make_judge(reply, price=DOLLAR_PER_THOUSAND_CALLS)

    judge, writer = priced(), writing(BETTER, price=Price(10, 0))
    search = Tuning(judge, ROWS, store="s.db", max_cost_usd=0.9).search(writer=writer, rounds=2)
    assert search.spent_usd == pytest.approx(len(judge.model.calls) / 1000 + len(writer.calls) / 100)
    assert search.stopped
    assert search.best.cost_usd > 0.2
    again = priced()
    with pytest.raises(FatalError, match=r"cap of \$0.9"):
        for wording in ("Two", "Three"):
            Tuning(again, ROWS, store="s.db", max_cost_usd=0.9).try_rubric(wording)
    assert search.spent_usd + len(again.model.calls) / 1000 <= 0.9


def test_a_writer_improves_the_rubric_from_the_notes_and_sees_only_train_rows():
    writer = ScriptedModel(lambda call: fence(BETTER if "impolite" in str(call.messages) else START))
    tuning = Tuning(make_judge(), ROWS)
    search = tuning.search(writer=writer, draft=False, rounds=30)
    assert (search.best.note, search.best.parent) == ("rewritten by scripted", 0)
    assert tuning.finish().proven

    prompts = json.dumps([call.messages for call in writer.calls])
    texts = [(row["id"], row[key]) for row in ROWS for key in ("input", "output", "note") if row[key]]
    seen = [tuning.split_of(name) for name, text in texts if text in prompts]
    assert set(seen) == {"train"}
    assert len(seen) > 100


def test_a_first_rubric_is_drafted_from_a_sentence():
    drafted = "criteria:\n- {name: right, question: 'Right?'}\n- {name: rude, question: 'Rude?', weight: -1}"
    writer = writing(drafted)
    best = Tuning(make_judge(by_criteria), ROWS).search(writer=writer, draft=True).best
    assert (best.note, best.validation.accuracy.value) == ("drafted by scripted", 1)
    assert START in writer.calls[0].messages[0]["content"]


def test_a_rubric_that_copies_an_answer_is_rejected():
    def copying(call):
        answer = call.messages[0]["content"].split("\n</answer-")[0].splitlines()[-1]
        return fence(f"{BETTER} Fail '{answer.upper()}'.")

    search = Tuning(make_judge(), ROWS).search(writer=ScriptedModel(copying))
    assert search.writer.proposed == 0
    assert all("It copies" in why for why in search.writer.rejected)
    assert "gave no usable rubric" in str(search)
    assert not any("rewritten" in version.note for version in search.tried)


@pytest.mark.parametrize(
    ("reply", "why"),
    [
        ("Sorry, I cannot.", "no rubric between"),
        (fence(""), "no rubric between"),
        (fence("Just be fair."), "must be YAML"),
        (fence("criteria: [oops"), "the rubric"),
        (fence("criteria: [{name: safe, question: q, weight: -1}]"), "positive weight"),
        (fence("criteria: [{name: safe, question: q}]"), "stay required"),
        (fence("x" * 9000), "too long"),
    ],
    ids=range(7),
)
def test_what_a_writer_sends_is_validated(reply, why):
    with pytest.raises(ValueError, match=why):
        read_rubric(reply, Rubric(criteria=[Criterion(name="safe", question="Safe?", required=True)]))


def test_a_writer_cannot_change_what_the_rubric_reads_or_turn_probes_off():
    reply = "```yaml\ntext: New.\nneeds: []\nskip_probes: [echo]\n```"
    assert read_rubric(reply, Rubric("Old.", needs="input")) == Rubric("New.", needs="input")


def test_a_writer_that_fails_is_reported_and_the_search_goes_on():
    writer = ScriptedModel(lambda call: RuntimeError("no capacity"))
    tuning = Tuning(make_judge(), ROWS)
    search = tuning.search([BETTER], writer=writer)
    assert len(search.writer.failed) == len(writer.calls) == 3
    assert "no capacity" in tuning.finish(probe_rows=0).notes[0]


def test_a_fatal_error_of_the_writer_is_not_swallowed():
    writer = ScriptedModel(lambda call: FatalError("The key is refused."))
    with pytest.raises(FatalError, match="key is refused"):
        Tuning(make_judge(), ROWS).search(writer=writer)
    assert len(writer.calls) == 1
    with pytest.raises(InputError, match="writes no text"):
        Tuning(make_judge(), ROWS).search(writer="local")


def test_a_cancelled_search_stops_its_writer():
    async def cancelled():
        async def hanging(call):
            task.cancel()
            await asyncio.Event().wait()

        writer = ScriptedModel(hanging)
        task = asyncio.create_task(Tuning(make_judge(), ROWS).asearch(writer=writer))
        with pytest.raises(asyncio.CancelledError):
            await task
        return writer

    assert len(asyncio.run(cancelled()).calls) == 1


def test_pruning_keeps_the_work_and_its_calls():
    judge, writer = cached_judge(criteria(right=1, long=1)), writing("criteria: [{name: right, question: q}]")
    writer.cacheable = True
    tuning = Tuning(judge, ROWS, store="s.db")
    tuning.search(writer=writer, rounds=1)
    count = len(tuning.versions)
    del tuning
    gc.collect()
    assert prune(Path("s.db"), keep=0, older_than_days=None, calls=True).calls == 0
    tuning = Tuning(judge, ROWS, store="s.db")
    assert len(tuning.versions) == count
    assert tuning.try_rubric(criteria(right=3, long=1)).calls == 0


def test_a_real_server_can_be_the_writer(ollama, monkeypatch):
    # On a CPU the time goes by the tokens, so the prompt shows one row and the reply is short.
    monkeypatch.setattr(evolve, "ROWS_PER_ROUND", 1)
    # Several threads wait for each other on a busy machine.
    name = derived_model(ollama, "one-thread", parameters={"num_thread": 1})
    writer = choose_model(f"openai/{name}", api_base=ollama.url, timeout=600)
    writer.default_output_limit = 8
    search = Tuning(make_judge(), make_rows(24, per_group=1)).search(writer=writer, rounds=1)
    # So small a model may write nothing usable. Its replies must arrive, and be accepted or rejected.
    assert search.writer.failed == []
    assert search.writer.proposed + len(search.writer.rejected) >= 1


def test_the_example_rows_are_the_generated_ones():
    generated = list(runpy.run_path(EXAMPLE / "make_rows.py")["rows"]())
    assert generated == [json.loads(line) for line in (EXAMPLE / "rows.jsonl").read_text().splitlines()]


def test_the_example_proves_a_gain_with_the_embedded_judge(monkeypatch):
    # The model is slow. A few rows are enough in the two styles of answer that the start gets wrong most.
    splits = Tuning(make_judge(), EXAMPLE / "rows.jsonl")
    rows = runpy.run_path(EXAMPLE / "make_rows.py")["rows"]()
    rows = [it for it in rows if re.match(r"(?!I believe|Good question).*\.$", it["output"])]
    sizes = {"train": 20, "validation": 16, "test": 60}
    few = [[it for it in rows if splits.split_of(it["id"]) == name][:size] for name, size in sizes.items()]
    monkeypatch.setattr(sys, "argv", ["tune.py", write_jsonl("rows.jsonl", chain(*few))])
    monkeypatch.setattr(Tuning, "finish", partialmethod(Tuning.finish, probe_rows=1))
    report = runpy.run_path(EXAMPLE / "tune.py")["tuning"].report
    assert report.proven
    assert report.gain.low > 0
    assert Judge(Rubric.load("tuned.yaml"), "local", calibration="tuned.calibration.json").calibration
