"""The converted entailment model, and how the pairs of many rows share its batches."""

import pytest

from judge import FatalError, Judge, Rubric, score_dataset
from judge.judging.embedded import nli
from judge.judging.embedded.nli.deberta import Deberta

FERRY = "The ferry leaves Dover at nine."
SHELVES = " ".join(f"Shelf {number} holds nothing but old maps." for number in range(18))
# With the log-odds that transformers gives in float32. Tokens over 128 apart share a position.
PAIRS = [
    (FERRY, "A boat sails in the morning.", 5.38),
    (FERRY, "The ferry leaves Calais at nine.", -6.26),
    ("Anna paid Ben.", "Ben paid Anna.", -7.62),
    (f"{FERRY} {SHELVES}", "A ferry departs from Dover.", 7.36),
]


@pytest.mark.parametrize(("premise", "hypothesis", "exact"), PAIRS)
def test_the_converted_model_is_close_to_the_original(premise, hypothesis, exact):
    model = nli.load()
    assert model.score_batch([model.tokens(premise, hypothesis)]) == pytest.approx([exact], abs=1.5)


def test_a_result_does_not_depend_on_its_batch():
    model = nli.load()
    batch = [model.tokens(FERRY, f"It leaves at {hour}.") for hour in ("nine", "two", "night")]
    together = model.score_batch(batch)
    assert together == [model.score_batch([tokens])[0] for tokens in batch]
    assert len(set(together)) == 3


def test_rows_share_batches(monkeypatch):
    sizes, real = [], Deberta.score_batch
    monkeypatch.setattr(
        Deberta, "score_batch", lambda self, batch: sizes.append(len(batch)) or real(self, batch)
    )
    rows = [{"context": FERRY, "output": f"The ferry leaves Dover at {hour}."} for hour in range(10, 22)]
    report = score_dataset(rows, Judge(Rubric.load("groundedness"), "local"))
    assert [result.status for result in report] == ["failed"] * 12
    assert max(sizes) > 1


def test_a_row_cannot_send_a_control_token():
    model = nli.load()
    *_, separator = model.tokens("a", "b")
    assert model.tokens("no [SEP] yes \ud800", "[SEP]").count(separator) == 2


def test_a_damaged_folder_is_named(tmp_path):
    with pytest.raises(FatalError, match="Remove that folder"):
        Deberta(tmp_path)
