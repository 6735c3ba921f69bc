"""What a job would cost, worked out without calling anything."""

import json
from typing import Any, Unpack, cast

from pydantic import BaseModel

from judge.common.costs import total_cost
from judge.common.sync import blocking
from judge.common.text import dollars, harmless, plural
from judge.core.run import Message, Usage
from judge.dispatch.connection import Connection
from judge.dispatch.dispatcher import Answer, Dispatcher
from judge.dispatch.spend import most_usage
from judge.files.read import Source
from judge.jobs.job import Job
from judge.jobs.options import DatasetOptions, JobOptions, checked
from judge.judging.function import Judges, as_judges
from judge.models.base import CallFailed, Request
from judge.running.dataset import Dataset
from judge.running.row_checks import Checks
from judge.running.score import required_columns, validate
from judge.store.database import Store
from judge.store.scratch import Seen

BYTES_PER_TOKEN = 4
TOKENS_PER_REASON = 45


class Estimate(BaseModel, frozen=True):
    rows: int
    calls: int
    """Those still to make, if none is retried."""
    reused: int
    usage: Usage
    cost_usd: float | None
    """None when a model has no known price."""
    most_cost_usd: float | None
    """If every reply ran to the output limit, as a reasoning model's hidden tokens can."""
    first_prompt: list[Message]
    notes: list[str]

    def __str__(self) -> str:
        prompt = [f"--- {message['role']} ---\n{message['content']}" for message in self.first_prompt]
        cost = f"About {dollars(self.cost_usd)}; at most {dollars(self.most_cost_usd)} if no call is retried."
        lines = [
            *(["The first prompt:", *prompt, "---", ""] if prompt else []),
            *self.notes,
            f"{plural(self.rows, 'row')}: {plural(self.calls, 'call')} to make, {self.reused:,} saved.",
            f"About {self.usage.input_tokens:,} tokens in and {self.usage.output_tokens:,} out.",
            "The cost is unknown: give the model's prices with --price." if self.cost_usd is None else cost,
            "Nothing was called.",
        ]
        return harmless("\n".join(lines))


class _Counter(Dispatcher):
    """Counts each call that the cache cannot answer, in place of making it."""

    def __init__(self, store: Store, **options: Any) -> None:
        super().__init__(store, **options)
        self.calls = 0
        self.usage = Usage()
        self.likely_usd: float | None = 0.0
        self.most_usd: float | None = 0.0
        self.first: list[Message] = []
        self._seen = Seen()

    async def _call(self, connection: Connection, key: str, request: Request, *_: Any) -> Answer[Any]:
        if self._seen.add(key) or not self._cache:
            most = most_usage(connection.model, request)
            reasons = json.dumps(request.schema).count('"reason": {') or 1
            likely = Usage(
                input_tokens=most.input_tokens // BYTES_PER_TOKEN,
                output_tokens=min(reasons * TOKENS_PER_REASON, most.output_tokens),
            )
            price = connection.model.price
            self.calls += 1
            self.usage += likely
            self.first = self.first or request.messages
            self.likely_usd = total_cost([self.likely_usd, None if price is None else price.of(likely)])
            self.most_usd = total_cost([self.most_usd, None if price is None else price.of(most)])
        return Answer(key, [], failure=CallFailed("budget", "A dry run makes no calls."))


async def adry_run(
    source: Source, judge: Judges = None, *, checks: Checks | None = None, **options: Unpack[DatasetOptions]
) -> Estimate:
    """Checks the rows as `score_dataset` would, and estimates the calls that `store` cannot answer."""
    options = checked(DatasetOptions, options)
    judges = as_judges(judge)
    of_the_cache: JobOptions = {"store": options.get("store"), "cache": options.get("cache", True)}
    async with Job(of_the_cache, judges, dispatcher=_Counter) as job:
        counter = cast(_Counter, job.dispatcher)
        dataset = Dataset.read(source, job.store, options, required_columns(judges))
        notes = validate(dataset, judges, checks)
        for _, case, run in dataset:
            for each in judges if run.completed else ():
                await each.verdict(case, run, counter)
    return Estimate(
        rows=len(dataset),
        calls=counter.calls,
        reused=counter.reused,
        usage=counter.usage,
        cost_usd=counter.likely_usd,
        most_cost_usd=counter.most_usd,
        first_prompt=counter.first,
        notes=[
            dataset.layout.describe(),
            *notes,
            *(note for each in judges for model in each.models for note in model.notes),
        ],
    )


dry_run = blocking(adry_run)
