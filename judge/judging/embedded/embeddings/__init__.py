"""The sentence-embedding model: texts that mean the same get vectors that are close."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from judge.judging.embedded.downloads import Download, prepared

if TYPE_CHECKING:
    from judge.judging.embedded.embeddings.minilm import MiniLM

DOWNLOAD = Download(
    repository="Xenova/all-MiniLM-L6-v2",
    revision="751bff37182d3f1213fa05d7196b954e230abad9",
    files=("tokenizer.json", "onnx/model_quantized.onnx"),
    sha256="afdb6f1a0e45b715",
    megabytes=23,
)
WEIGHTS = f"embeddings-{DOWNLOAD.sha256}-v1"
"""Names the weights and how their output is pooled."""
SIZE = 384
"""The length of a vector."""
_loading = Lock()


def load() -> "MiniLM":
    """Blocks while the model is downloaded, the first time."""
    with _loading:  # or each call that comes meanwhile would load a copy of its own
        return _opened(prepared(f"model-{WEIGHTS}", DOWNLOAD, _move))


def cosines(text: str, others: Sequence[str]) -> list[float]:
    """How close each of `others` is to the text. It blocks while the model runs."""
    vectors = load().embed([text, *others])
    return list(map(float, vectors[1:] @ vectors[0]))


@cache
def _opened(folder: Path) -> "MiniLM":
    from judge.judging.embedded.embeddings.minilm import MiniLM

    return MiniLM(folder, SIZE)


def _move(source: Path, target: Path) -> None:
    for name, new_name in zip(DOWNLOAD.files, ("tokenizer.json", "model.onnx"), strict=True):
        (source / name).rename(target / new_name)
