"""The routes of the Label, My labels and Raters views."""

from typing import Literal

from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import Response

from judge.common.errors import InputError, JudgeError
from judge.review.judging import judge_row
from judge.review.labelling import QueuedRow, View
from judge.review.listing import own_labels, raters
from judge.review.pages import Handler, Note, Numbered, Pages, read
from judge.store.labels import Queue
from judge.store.shown import record_shown

LISTED = 25
_PASSED = {"pass": True, "fail": False}


class _InView(BaseModel):
    view: View = "random"
    key: str | None = None
    """A row to show again, from `queue`, in place of the next one."""
    queue: Queue = "random"


class _NewLabel(BaseModel):
    view: View = "random"
    key: str
    queue: Queue
    label: Literal["pass", "fail", "skip"]
    note: Note = ""
    seen: int | None = None


class _Change(BaseModel):
    key: str
    label: Literal["pass", "fail", "note"]
    note: Note = ""
    seen: int


class _Listing(BaseModel):
    search: str = ""
    only: Literal["", "pass", "fail", "skip", "noted"] = ""
    most: int = Field(default=LISTED, ge=1)


class LabelRoutes:
    def __init__(self, pages: Pages) -> None:
        self._labelling, self._pages = pages.labelling, pages
        self.reads: list[Handler] = [self.turn, self.labels, self.listed, self.raters, self.disputes]
        self.writes: list[Handler] = [self.label, self.undo, self.verdict, self.change, self.settle]

    async def _turn(
        self, name: str, view: View, turn: QueuedRow | None = None, note: str | None = None
    ) -> Response:
        """Nothing that is sent here depends on the verdict of the row being labelled."""
        entries = self._labelling.entries()
        if turn is None:
            mistakes = await self._pages.editor.mistakes(entries) if view == "disagreements" else None
            turn = self._labelling.next(view, entries, mistakes)
        return self._pages.render(name, view=view, turn=turn, entries=entries, note=note)

    async def home(self, request: Request) -> Response:
        return await self._turn("label", (await read(_InView, request)).view)

    async def turn(self, request: Request) -> Response:
        given = await read(_InView, request)
        place = self._labelling.rows.places.get(given.key or "")
        return await self._turn("turn", given.view, None if place is None else QueuedRow(place, given.queue))

    async def label(self, request: Request) -> Response:
        given = await read(_NewLabel, request)
        self._labelling.label(given.key, given.queue, _PASSED.get(given.label), given.note, given.seen)
        return await self._turn("turn", given.view)

    async def undo(self, request: Request) -> Response:
        entry = self._labelling.undo((await read(Numbered, request)).number)
        turn = self._labelling.turn_of(entry)
        return await self._turn("turn", turn.queue, turn, entry.note)

    async def verdict(self, request: Request) -> Response:
        """Takes a label's number, so a row's verdict cannot be seen before it has a label."""
        entry = self._labelling.entry((await read(Numbered, request)).number)
        if entry.passed is None:
            raise InputError("A skipped row keeps its verdict hidden.")
        place, editor = self._labelling.rows.places[entry.key], self._pages.editor
        judged, error, held_out = None, None, False
        try:
            splits = await editor.splits()
            held_out = bool(splits and splits[place] == "test")
            judged = None if held_out else await judge_row(self._labelling, self._pages.jobs, editor, place)
        except JudgeError as failure:
            error = str(failure)
        if judged and judged.result.status != "unscored" and judged.result.passed != entry.passed:
            record_shown(self._labelling.store, [entry.key])
        return self._pages.render("verdict", entry=entry, judged=judged, error=error, held_out=held_out)

    async def _own(self, name: str, request: Request) -> Response:
        given = await read(_Listing, request)
        found = list(own_labels(self._labelling, given.search, given.only))
        return self._pages.render(name, found=found, LISTED=LISTED, **dict(given))

    async def labels(self, request: Request) -> Response:
        return await self._own("labels", request)

    async def listed(self, request: Request) -> Response:
        return await self._own("listed", request)

    async def change(self, request: Request) -> Response:
        given = await read(_Change, request)
        self._labelling.change(given.key, _PASSED.get(given.label), given.note, given.seen)
        return Response()

    async def _disputes(self, name: str, request: Request) -> Response:
        found = raters(self._labelling, self._labelling.entries())
        return self._pages.render(name, it=found, most=(await read(_Listing, request)).most, LISTED=LISTED)

    async def raters(self, request: Request) -> Response:
        return await self._disputes("raters", request)

    async def disputes(self, request: Request) -> Response:
        return await self._disputes("disputes", request)

    async def settle(self, request: Request) -> Response:
        given = await read(_Change, request)
        if given.label not in _PASSED:
            raise InputError("A row is settled as pass or as fail.")
        self._labelling.settle(given.key, _PASSED[given.label], given.note, given.seen)
        return Response()
