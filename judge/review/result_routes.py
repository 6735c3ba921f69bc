"""The routes of the Prove and Results views, and of the progress of any run."""

import asyncio
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, Response

from judge.common.errors import InputError
from judge.review.export import export, labelled
from judge.review.judging import judge_all
from judge.review.pages import Handler, Numbered, Pages, as_file, read
from judge.review.sample_figures import rows_by_rater, sample_figures
from judge.store.labels import votes
from judge.tuning.report import TuningReport
from judge.views.html.limits import FILE
from judge.views.html.page import page

if TYPE_CHECKING:
    from judge.training.report import TrainingReport

PROBE_ROWS = 20


class _Finishing(Numbered):
    probes: bool = True


class _ExportFormat(BaseModel):
    format: Literal["csv", "jsonl"]


class ResultRoutes:
    def __init__(self, pages: Pages) -> None:
        self._pages, self._labelling = pages, pages.labelling
        self._jobs, self._editor = pages.jobs, pages.editor
        self._training: TrainingReport | None = None
        self.reads: list[Handler] = [self.prove, self.proof, self.tested, self.trained]
        self.reads += [self.results, self.export, self.progress]
        self.writes: list[Handler] = [self.finish, self.train, self.judge, self.stop]

    async def prove(self, _: Request) -> Response:
        status = self._editor.start.judge and await self._editor.status()
        return self._pages.render("prove", it=status, training=self._training, PROBE_ROWS=PROBE_ROWS)

    async def finish(self, request: Request) -> Response:
        given = await read(_Finishing, request)
        self._editor.finish(given.number, PROBE_ROWS if given.probes else 0)
        return self._pages.progress()

    async def _report(self) -> TuningReport:
        if (report := await self._editor.read(lambda tuning: tuning.report)) is None:
            raise InputError("No version has been tested yet.")
        return report

    async def proof(self, _: Request) -> Response:
        """The page that `judge tune --html` writes."""
        return HTMLResponse(await asyncio.to_thread(page, await self._report(), FILE))

    async def tested(self, _: Request) -> Response:
        return as_file((await self._report()).rubric_file(), "rubric-tested.yaml")

    async def train(self, _: Request) -> Response:
        rows, entries = self._labelling.rows, self._labelling.entries()
        if not (places := rows.with_labels(votes(entries))):
            raise InputError("There is nothing to learn from. Label some rows first.")

        async def work() -> None:
            from judge.training.train import atrain

            table, seed = labelled(rows, entries, places), self._labelling.seed
            self._training = await atrain(table, name="trained", seed=seed, on_progress=self._jobs.advance)

        self._jobs.start(work())
        return self._pages.progress()

    async def trained(self, _: Request) -> Response:
        if self._training is None:
            raise InputError("No judge has been trained since this page was started.")
        with TemporaryDirectory() as folder:
            self._training.save(path := Path(folder, "judge.yaml"))
            return as_file(path.read_text("utf-8"), "trained-judge.yaml")

    async def judge(self, _: Request) -> Response:
        judge_all(self._labelling, self._jobs)
        return self._pages.progress()

    async def stop(self, _: Request) -> Response:
        self._jobs.stop()
        return self._pages.progress()

    async def progress(self, _: Request) -> Response:
        return self._pages.progress()

    async def results(self, _: Request) -> Response:
        labelling, entries = self._labelling, self._labelling.entries()
        figures = await asyncio.to_thread(sample_figures, labelling, entries)
        by_rater = rows_by_rater(labelling, entries)
        return self._pages.render("results", it=figures, by_rater=by_rater, entries=entries)

    async def export(self, request: Request) -> Response:
        name, folder = f"labels.{(await read(_ExportFormat, request)).format}", TemporaryDirectory()
        path = Path(folder.name, name)
        await asyncio.to_thread(export, self._labelling.rows, self._labelling.entries(), path)
        return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))
