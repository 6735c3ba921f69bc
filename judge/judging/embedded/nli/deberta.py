"""The loaded entailment model."""

import json
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from judge.judging.embedded.runtime import OnnxModel, loading

MAX_TOKENS = 1024
"""The limit for a pair. Callers keep well below it; past it, the longer text loses its end."""


class Deberta(OnnxModel):
    # A batch fetches each weight from memory once for all its pairs. Larger ones gain nothing more.
    batch_tokens = 256

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, MAX_TOKENS)
        with loading(folder):
            config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._control = set(self._tokenizer.get_added_tokens_decoder())
        self._unknown = self._tokenizer.token_to_id("[UNK]") or 0
        self._entailment = config["label2id"]["entailment"]
        self._rows = _position_rows(config["position_buckets"], config["max_position_embeddings"])

    def tokens(self, premise: str, hypothesis: str) -> list[int]:
        """A row that spells a control token, such as [SEP], does not get to send one."""
        encoded = self._encode(premise, hypothesis)
        marked = zip(encoded.ids, encoded.special_tokens_mask, strict=True)
        return [self._unknown if it in self._control and not is_added else it for it, is_added in marked]

    def score_batch(self, batch: list[list[int]]) -> list[float]:
        """For each pair, the log-odds that the hypothesis follows. The pairs must be of one length."""
        length = len(batch[0])
        distances = np.arange(-length, length)
        logits = self._run(
            ids=np.array(batch, np.int64),
            rising=self._rows[MAX_TOKENS + distances],
            falling=self._rows[MAX_TOKENS - distances],
        )
        others = np.logaddexp.reduce(np.delete(logits, self._entailment, axis=1), axis=1)
        return [round(float(it), 3) for it in logits[:, self._entailment] - others]


def _position_rows(buckets: int, longest: int) -> NDArray[np.int64]:
    """Each distance's row in the position table. Near distances have a row each, and far ones share."""
    apart = np.arange(-MAX_TOKENS, MAX_TOKENS + 1)
    size, near = np.maximum(np.abs(apart), 1), buckets // 2
    far = np.ceil(np.log(size / near) / np.log((longest - 1) / near) * (near - 1)) + near
    rows = np.where(size <= near, apart, far * np.sign(apart)) + buckets
    return np.asarray(np.clip(rows, 0, 2 * buckets - 1), np.int64)
