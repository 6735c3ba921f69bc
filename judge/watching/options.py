"""The keyword arguments of a watch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

from pydantic import Field

from judge.core.spec import OneOrMany, Share
from judge.jobs.options import Count, JobOptions, Positive
from judge.stats.sequential import ROWS_PER_FALSE_ALARM

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class WatchOptions(JobOptions, total=False):
    map: Mapping[str, str] | None
    completed: OneOrMany[str]
    encoding: str
    span: str | None
    """These four are read as for `score_dataset`."""

    once: bool
    """Reads what is there, and ends."""
    duration: Positive | None
    """Ends after this many seconds."""
    limit: Count | None
    """Ends once this many rows are scored, over all runs."""
    sample_rate: Annotated[float, Field(gt=0, le=1)]
    """The share of conversations that the judges see. Checks run on all of them."""
    seed: int
    max_cost_usd_per_day: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
    settle: Seconds
    """How long to wait for more spans once a trace's root has come."""
    max_wait: Seconds
    """How long to wait for the root."""
    max_backlog: Count
    """With this many traces or rows waiting, no more are taken."""
    keep_days: Positive
    token: str | None
    """What senders must give as a bearer token."""

    max_unscored: Share
    quiet_after: Seconds | None
    """No rows for this many seconds is an alarm. 0 turns it off."""
    false_alarm_rows: Annotated[float, Field(ge=10, allow_inf_nan=False)]

    rollout: str | None
    """The column that says which version gave a row."""
    old: str | None
    new: str | None
    margin: Annotated[float, Field(ge=0, lt=1)]

    webhook: str | None
    events: str | Path | None
    phoenix: str | None
    langfuse: str | None
    html: str | Path | None


OWN_OPTIONS = WatchOptions.__optional_keys__ - JobOptions.__optional_keys__
DEFAULTS: WatchOptions = {
    "encoding": "utf-8",
    "sample_rate": 1,
    "seed": 0,
    "settle": 2,
    "max_wait": 300,
    "max_backlog": 50_000,
    "keep_days": 30,
    "max_unscored": 0.05,
    "false_alarm_rows": ROWS_PER_FALSE_ALARM,
    "margin": 0.02,
}
QUIET_SECONDS = 900
