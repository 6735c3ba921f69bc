"""The loaded embedding model."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from judge.judging.embedded.runtime import OnnxModel

MAX_TOKENS = 256
"""About 1,000 characters of English. The rest of a text is not read."""
_MAX_CHARACTERS = 16 * MAX_TOKENS
_REMEMBERED = 4096

Vectors = NDArray[np.float32]


class MiniLM(OnnxModel):
    def __init__(self, folder: Path, size: int) -> None:
        super().__init__(folder, MAX_TOKENS)
        self._size = size
        self._vector = lru_cache(_REMEMBERED)(self._read)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text, so that the product of two rows is their cosine."""
        with ThreadPoolExecutor(self.workers) as pool:
            vectors = list(pool.map(self._vector, (text[:_MAX_CHARACTERS] for text in texts)))
        return np.array(vectors, np.float32).reshape(len(texts), self._size)

    def _read(self, text: str) -> Vectors:
        # One text a call: the model scales its int8 values over a batch, so others would change the vector.
        ids = np.array([self._encode(text).ids], np.int64)
        [tokens] = self._run(
            input_ids=ids, attention_mask=np.ones_like(ids), token_type_ids=np.zeros_like(ids)
        )
        mean: Vectors = tokens.mean(axis=0)
        return mean / np.linalg.norm(mean)
