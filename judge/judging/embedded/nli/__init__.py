"""The entailment model: how likely it is that one text follows from another."""

import asyncio
import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from judge.judging.embedded.batching import LengthBatcher
from judge.judging.embedded.downloads import Download, prepared
from judge.models.base import Reply, Request

if TYPE_CHECKING:
    from judge.judging.embedded.nli.deberta import Deberta

DOWNLOAD = Download(
    repository="MoritzLaurer/deberta-v3-base-zeroshot-v2.0",
    revision="8e7e5af5983a0ddb1a5b45a38b129ab69e2258e8",
    files=("config.json", "tokenizer.json", "model.safetensors"),
    sha256="6e8f2af78c828dcb",
    megabytes=369,
)
WEIGHTS = f"nli-{DOWNLOAD.sha256}-int8-v1"
"""Names the weights and how they are rounded. It is part of a judge's fingerprint."""
GRAPH = 2
"""Raised on every change to the converted graph, so that the copy in a user's cache is made again."""
SETTING = "entailment_model"
_loading = Lock()


def request(pairs: Sequence[tuple[str, str]]) -> Request:
    """Each premise and hypothesis is a pair of messages. The reply is a JSON list of their log-odds."""
    roles = ("premise", "hypothesis")
    messages = [
        {"role": role, "content": text} for pair in pairs for role, text in zip(roles, pair, strict=True)
    ]
    return Request(messages, settings={SETTING: WEIGHTS})


def pairs_of(request: Request) -> list[tuple[str, str]]:
    texts = [message["content"] for message in request.messages]
    return list(zip(texts[::2], texts[1::2], strict=True))


async def answer(request: Request, batcher: LengthBatcher["Deberta"]) -> Reply:
    model = await batcher.model()
    pairs = await asyncio.to_thread(lambda: [model.tokens(*pair) for pair in pairs_of(request)])
    return Reply(json.dumps(await batcher.scores(pairs)))


def load() -> "Deberta":
    """Blocks while the model is downloaded and converted, the first time."""
    with _loading:  # or each call that comes meanwhile would load a copy of its own
        return _opened(prepared(f"model-{WEIGHTS}-graph{GRAPH}", DOWNLOAD, _convert))


@cache
def _opened(folder: Path) -> "Deberta":
    from judge.judging.embedded.nli.deberta import Deberta

    return Deberta(folder)


def _convert(source: Path, target: Path) -> None:
    from judge.judging.embedded.nli.convert import convert

    convert(source, target)
