"""Reads requests, and renders the views. Everything is rendered here, and escaped by the templates."""

from collections.abc import Awaitable, Callable
from dataclasses import asdict
from importlib.resources import files
from typing import Annotated, Any, TypeVar

from markupsafe import Markup
from pydantic import BaseModel, Field
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, PlainTextResponse, Response

from judge.common.text import harmless
from judge.review.background import BackgroundJobs
from judge.review.editor import RubricEditor
from judge.review.labelling import WORDS, Labelling
from judge.views.html.templating import asset, environment, source_hash

M = TypeVar("M", bound=BaseModel)
Handler = Callable[[Request], Awaitable[Response]]
MAX_NOTE = 2_000
MAX_SHOWN_CHARACTERS = 200_000
SCRIPTS = ("common", "label", "lists", "rubric")
Note = Annotated[str, Field(max_length=MAX_NOTE)]


class Numbered(BaseModel):
    number: int


async def read(model: type[M], request: Request) -> M:
    if request.method == "POST":
        return model.model_validate_json(await request.body())
    return model.model_validate(dict(request.query_params))


def as_file(text: str, name: str) -> Response:
    return PlainTextResponse(text, headers={"Content-Disposition": f'attachment; filename="{name}"'})


class Pages:
    """What all the routes work on."""

    def __init__(self, labelling: Labelling, jobs: BackgroundJobs, editor: RubricEditor, token: str) -> None:
        self.labelling, self.jobs, self.editor = labelling, jobs, editor
        style = Markup(_source("review.css"))
        # One block, so that the files share their names with each other and not with the reports' script.
        script = Markup('"use strict";\n{\n' + "".join(_source(f"scripts/{it}.js") for it in SCRIPTS) + "}")
        self.policy = (
            f"default-src 'none'; style-src {source_hash(asset('style.css'))} {source_hash(style)}; "
            f"script-src {source_hash(asset('script.js'))} {source_hash(script)}; "
            "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'"
        )
        self._shared: dict[str, Any] = {"labelling": labelling, "jobs": jobs, "editor": editor}
        self._shared |= {"style": style, "script": script, "policy": self.policy, "token": token}
        self._shared |= {"MAX_NOTE": MAX_NOTE, "WORDS": WORDS}

    def render(self, name: str, **values: Any) -> Response:
        templates = environment("judge.review", max_characters=MAX_SHOWN_CHARACTERS)
        return HTMLResponse(templates.get_template(f"review/{name}.html").render(self._shared | values))

    def progress(self) -> Response:
        progress = self.jobs.progress
        return JSONResponse(asdict(progress) | {"error": progress.error and harmless(progress.error)})


def _source(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")
