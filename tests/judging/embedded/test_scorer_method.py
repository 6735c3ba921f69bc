"""How rubrics reach the embedded judge's scorers, with a planted scorer and planted model outputs."""

import json

import pytest

from judge import Criterion, Judge, Rubric, dry_run, score_dataset
from judge.core.verdict import Claim, Grade
from judge.judging.embedded import nli, scorers
from judge.judging.embedded.method import NOT_READ
from judge.judging.embedded.scorer import Scored
from judge.judging.embedded.t5 import serving
from judge.judging.embedded.t5.method import UNMEASURED
from judge.models.base import Reply

GROUNDEDNESS = Rubric.load("groundedness")
[SUPPORTED] = GROUNDEDNESS.criteria
ROW = {"output": "It opens at nine.", "context": "The shop opens at nine."}
GERMAN = "Der Laden öffnet jeden Morgen um neun Uhr und schließt erst am späten Abend."


@pytest.fixture(autouse=True)
def asked(monkeypatch):
    """The requests that reached the entailment model, which gives 0.9 for every pair."""
    requests = []

    async def scorer(evidence, entails):
        [score] = await entails([(evidence.context[0], evidence.output)])
        claim = Claim(text=evidence.output, start=0, end=len(evidence.output), score=score, passage=0)
        return Scored(score, "Planted.", [claim], {"supported": Grade(score=score)})

    async def answer(request, batcher):
        requests.append(request)
        return Reply("[0.9]")

    monkeypatch.setattr(scorers.RubricMatch, "scorer", property(lambda _: scorer))
    monkeypatch.setattr(nli, "answer", answer)
    return requests


def test_a_scorer_asks_through_the_cache(asked):
    judge = Judge(GROUNDEDNESS, calibration=None)
    first, again = (judge.score(**ROW, store="calls.db") for _ in range(2))
    assert first == again and len(asked) == 1
    assert (first.score, first.reason, len(first.claims), len(first.calls)) == (0.9, "Planted.", 1, 1)
    assert judge.prompt(**ROW) == asked[0].messages


def test_a_dry_run_counts_calls_and_makes_none(asked):
    assert (dry_run([ROW], Judge(GROUNDEDNESS)).calls, asked) == (1, [])


def test_a_criterion_with_no_scorer_goes_to_the_other_model(monkeypatch):
    async def answer(request, batcher):
        assert "rude" in request.messages[0]["content"]
        return Reply(json.dumps([0.4] * len(request.messages)))

    monkeypatch.setattr(serving, "answer", answer)
    rude = Criterion(name="rude", question="Is it rude?", weight=-1)
    judge = Judge(
        Rubric(criteria=[SUPPORTED.model_copy(update={"name": "mine"}), rude], needs="context"), "local"
    )
    verdict = judge.score(**ROW)
    assert {name: grade.score for name, grade in verdict.criteria.items()} == {"mine": 0.9, "rude": 0.4}
    assert (verdict.score, len(verdict.claims), len(verdict.calls)) == (0.5, 1, 2)
    assert UNMEASURED in judge.notes


def test_words_that_it_does_not_read_change_no_fingerprint_and_get_a_note():
    reworded = SUPPORTED.model_copy(update={"question": "Is it all in the context?"})
    edited = Judge(GROUNDEDNESS.model_copy(update={"text": "Be strict.", "criteria": [reworded]}))
    built_in = Judge(GROUNDEDNESS)
    assert (edited.fingerprint, edited.calibration) == (built_in.fingerprint, built_in.calibration)
    assert NOT_READ in edited.notes and NOT_READ not in built_in.notes


@pytest.mark.parametrize(("field", "named"), [("output", "answer"), ("context", "context")])
def test_another_language_is_unscored(asked, field, named):
    [result] = score_dataset([ROW | {field: GERMAN}], Judge(GROUNDEDNESS))
    assert (result.status, result.verdict.error, asked) == ("unscored", "unreadable", [])
    assert f"the {named} is in another language" in result.verdict.reason


def test_one_passage_in_another_language_does_no_harm():
    assert Judge(GROUNDEDNESS).score(**ROW | {"context": [ROW["context"], GERMAN]}).score is not None
