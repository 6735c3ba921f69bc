"""The embedded judge's back end: small models in this process, with no key and no server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from functools import partial
from pathlib import Path

from judge.judging.embedded import nli
from judge.judging.embedded.batching import LengthBatcher
from judge.judging.embedded.t5 import model_files, serving
from judge.models.base import FREE, Model, Recipe, Reply, Request, Send

OLD_FOLDER = (
    "A model in a folder is used as version 1 of the embedded judge, which is often wrong on long answers. "
    "The model `local` is version 2; to use it offline, copy a filled JUDGE_CACHE_DIR from another machine."
)


class Embedded(Model):
    """`folder` holds flan-t5, which then judges every rubric. Without it, each model is downloaded once."""

    name = "local"
    price = FREE
    timeout = None
    remote = False
    chats = False
    sees_images = False
    concurrency = 256
    scales_with_nodes = True

    def __init__(self, folder: str | Path | None = None) -> None:
        self.folder = None if folder is None else Path(folder).expanduser().resolve()
        if self.folder:
            self.newest_method = 1
            self.notes = [OLD_FOLDER]
        self._weights = model_files.weights_name(self.folder) if self.folder else model_files.DEFAULT_WEIGHTS

    @property
    def identity(self) -> dict[str, str | int]:
        """Which flan-t5 this is, wherever it is stored. A request to any other model names its weights."""
        return {"weights": self._weights, "format": model_files.FORMAT}

    def recipe(self) -> Recipe:
        return Recipe({"folder": self.folder and str(self.folder)}, {})

    def output_limit(self, request: Request) -> int:
        return len(request.messages)

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[Send]:
        load_t5 = partial(serving.load, self.folder, self._weights)
        with closing(LengthBatcher(nli.load)) as deberta, closing(LengthBatcher(load_t5)) as t5:

            async def send(request: Request) -> Reply:
                if nli.SETTING in request.settings:
                    return await nli.answer(request, deberta)
                return await serving.answer(request, t5)

            yield send


def local_model(name: str) -> Model:
    """The model for the name "local" or "local:FOLDER"."""
    return Embedded(name.partition(":")[2] or None)
