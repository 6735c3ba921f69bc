"""Runs a model on ONNX Runtime."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Semaphore
from typing import Any

from tokenizers import Encoding, Tokenizer

from judge.common.errors import FatalError

MAX_WORKERS = 16


class OnnxModel:
    """Safe to call from any number of threads. Each call uses one core, and it keeps no thread of its own."""

    def __init__(self, folder: Path, max_tokens: int) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        # A plan of memory is kept for each length of input, and nearly every length occurs.
        options.enable_mem_pattern = False
        with loading(folder):
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._session = onnxruntime.InferenceSession(
                folder / "model.onnx", options, providers=["CPUExecutionProvider"]
            )
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(max_tokens)
        self.workers = count_workers()
        self._free_cores = Semaphore(self.workers)

    def _encode(self, text: str, second: str | None = None) -> Encoding:
        # The tokenizer refuses half of a surrogate pair, which JSON can hold.
        text = text.encode(errors="replace").decode()
        return self._tokenizer.encode(text, second and second.encode(errors="replace").decode())

    def _run(self, **inputs: Any) -> Any:
        with self._free_cores:
            return self._session.run(None, inputs)[0]


@contextmanager
def loading(folder: Path) -> Iterator[None]:
    """Reports an error in reading the folder's files as damage to them."""
    try:
        yield
    except Exception as error:  # The libraries raise a bare Exception.
        raise FatalError(
            f"Cannot load the model in {folder}: {error}. Remove that folder, so that it is fetched again."
        ) from error


def count_workers(most: int = MAX_WORKERS) -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return min(cores, most)
