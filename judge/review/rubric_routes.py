"""The routes of the Rubric view."""

from typing import Any

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response

from judge.common.errors import InputError
from judge.core.rubric import Rubric
from judge.judging.embedded.method import NOT_READ
from judge.review.edited_rubric import read_form, read_text
from judge.review.pages import Handler, Note, Numbered, Pages, as_file, read
from judge.store.shown import record_shown


class _Edited(BaseModel):
    """The form's fields, or else YAML or plain words."""

    rubric: dict[str, Any] | None = None
    text: str = ""
    note: Note = ""

    def read(self, before: Rubric) -> Rubric:
        return read_text(self.text, before) if self.rubric is None else read_form(self.rubric)


class _Drafting(BaseModel):
    all_notes: bool = False


class RubricRoutes:
    def __init__(self, pages: Pages) -> None:
        self._editor, self._pages = pages.editor, pages
        self.reads: list[Handler] = [self.rubric, self.standing, self.download, self.drafted]
        self.writes: list[Handler] = [self.run, self.restore, self.convert, self.draft, self.search]

    async def _status(self, name: str) -> Response:
        labelling, status = self._pages.labelling, await self._editor.status()
        # A label that is changed after this is a second look.
        keys = (labelling.rows.keys[status.places[row.position]] for row in status.disagreements)
        record_shown(labelling.store, filter(None, keys))
        return self._pages.render(name, it=status, entries=labelling.entries(), NOT_READ=NOT_READ)

    async def rubric(self, _: Request) -> Response:
        if self._editor.start.judge is None:
            return self._pages.render("rubric", it=None)
        return await self._status("rubric")

    async def standing(self, _: Request) -> Response:
        return await self._status("status")

    async def run(self, request: Request) -> Response:
        given = await read(_Edited, request)
        self._editor.try_rubric(given.read, given.note)
        return self._pages.progress()

    async def restore(self, request: Request) -> Response:
        number = (await read(Numbered, request)).number
        return PlainTextResponse((await self._editor.read(lambda it: it.restore(number))).rubric.to_yaml())

    async def download(self, request: Request) -> Response:
        number = (await read(Numbered, request)).number
        rubric = await self._editor.read(lambda tuning: tuning.rubric_of(number))
        return as_file(rubric.to_yaml(), f"rubric-v{number}.yaml")

    async def convert(self, request: Request) -> Response:
        """Gives an edited rubric both as the form's fields and as YAML."""
        given = await read(_Edited, request)
        rubric = given.read(await self._editor.read(lambda tuning: tuning.current.rubric))
        return JSONResponse({"rubric": rubric.model_dump(mode="json"), "text": rubric.to_yaml()})

    async def draft(self, request: Request) -> Response:
        self._editor.draft_from_notes((await read(_Drafting, request)).all_notes)
        return self._pages.progress()

    async def drafted(self, _: Request) -> Response:
        if self._editor.draft is None:
            raise InputError("There is no draft from the notes yet.")
        return JSONResponse(self._editor.draft[0].rubric.model_dump(mode="json"))

    async def search(self, _: Request) -> Response:
        self._editor.search()
        return self._pages.progress()
