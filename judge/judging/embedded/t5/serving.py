"""Answers requests with flan-t5.

Each message of a request is one yes/no prompt, and the reply is a JSON list of each one's chance of "yes".
`settings["must_read"]` names texts that have to be made mostly of tokens that the model knows.
"""

import asyncio
import ctypes
import json
import os
import weakref
from functools import cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from judge.common.errors import FatalError
from judge.core.run import Usage
from judge.judging.embedded.batching import LengthBatcher
from judge.judging.embedded.t5 import model_files
from judge.models.base import CallFailed, Reply, Request

if TYPE_CHECKING:
    from judge.judging.embedded.t5.flan_t5 import FlanT5

# The model was trained on 512 tokens, and the memory that attention takes grows with the square.
MAX_PROMPT_TOKENS = 2048
MAX_UNKNOWN_SHARE = 0.5

_loading = Lock()
_loaded_by: int | None = None


async def answer(request: Request, batcher: LengthBatcher["FlanT5"]) -> Reply:
    prompts = await asyncio.to_thread(_tokenised, await batcher.model(), request)
    usage = Usage(input_tokens=sum(map(len, prompts)), output_tokens=len(prompts))
    return Reply(json.dumps(await batcher.scores(prompts)), usage=usage)


def load(folder: Path | None, name: str) -> "FlanT5":
    """Blocks while the model is downloaded and converted, the first time."""
    global _loaded_by
    # A forked child has the model but not its threads, and the maths libraries cannot start again there.
    if _loaded_by not in (None, os.getpid()):
        raise FatalError(
            "The embedded judge cannot run in a process that was forked after it had been used. Start "
            'workers with multiprocessing.get_context("spawn"), or score in one process.'
        )
    _loaded_by = os.getpid()
    with _loading:
        return _opened(model_files.converted(folder, name), name)


@cache
def _opened(folder: Path, _weights: str) -> "FlanT5":
    from judge.judging.embedded.t5.flan_t5 import FlanT5

    model = FlanT5(folder)
    if hasattr(os, "register_at_fork"):
        # Freeing it waits for its threads, so a child that freed it would hang as it exits.
        alive = weakref.ref(model)
        os.register_at_fork(after_in_child=lambda: ctypes.pythonapi.Py_IncRef(ctypes.py_object(alive())))
    return model


def _tokenised(model: "FlanT5", request: Request) -> list[list[str]]:
    for field, text in request.settings.get("must_read", {}).items():
        if model.unknown_share(text) > MAX_UNKNOWN_SHARE:
            raise CallFailed(
                "unreadable",
                f"The embedded judge reads English, and has no tokens for most of the {field}. "
                "Use a hosted model for this row.",
            )
    prompts = [model.tokens(message["content"]) for message in request.messages]
    if (longest := max(map(len, prompts), default=0)) > MAX_PROMPT_TOKENS:
        raise CallFailed(
            "too_long",
            f"A prompt has {longest:,} tokens, and the embedded judge takes {MAX_PROMPT_TOKENS:,}. "
            "Shorten the input, the reference or the rubric, or use a hosted model.",
        )
    return prompts
