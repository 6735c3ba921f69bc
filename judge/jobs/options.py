"""The keyword arguments that every job takes."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import Field, TypeAdapter, ValidationError
from typing_extensions import TypedDict

from judge.common.errors import InputError, suggest
from judge.common.validation import explain
from judge.core.spec import OneOrMany, Share

Count = Annotated[int, Field(ge=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class JobOptions(TypedDict, total=False):
    store: str | Path | None
    """Where calls and results are saved. Without it they stay in memory."""
    cache: bool
    """False asks the model afresh."""
    concurrency: Annotated[int, Field(ge=1, le=10_000)] | None
    max_cost_usd: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None
    rpm: Positive | None
    tpm: Positive | None
    engine: Literal["local", "ray"]
    """Where requests are carried out: in this process, or on the nodes of a Ray cluster."""
    ray_address: str | None
    """Without it: RAY_ADDRESS, or else a Ray that is started for the job."""
    min_score: Share | None
    name: str | None
    note: str | None
    progress: bool
    """Shows notes and a progress bar on stderr."""


class RowOptions(TypedDict, total=False):
    map: Mapping[str, str] | None
    """The column for each field that is not found by its name."""
    completed: OneOrMany[str]
    """The values of the status column that mean that a run completed."""
    encoding: str
    sheet: str | None
    """The name of a workbook's sheet. Without it, the first that has data."""
    span: str | None
    """In a file of traces, a row for each span of this name, in place of one for each trace."""
    totals: Literal["skip", "keep"] | None
    """What to do with rows that may be totals."""
    labels_file: str | Path | None
    """A file with `id` and `label` or `labels`, which take the place of the rows' own labels."""
    limit: Count | None
    """Only the first rows."""
    sample: Count | None
    """Only this many rows, drawn with `seed`."""
    seed: int


class DatasetOptions(JobOptions, RowOptions, total=False):
    pass


class ProviderBatchOptions(JobOptions, total=False):
    batch: bool
    """Sends the requests through the provider's batch API, at half price. It implies the default store."""
    wait: bool
    """False raises BatchPending where the job would wait for a batch."""
    batch_limit: Count | None
    """The most requests to keep queued with one model."""


class SliceOptions(TypedDict, total=False):
    by: OneOrMany[str] | None
    """Columns or kinds of tag to break the pass rate down by."""
    every_slice: bool
    """The gate holds each of their slices to `min_pass_rate` too."""


class SuiteOptions(JobOptions, SliceOptions, total=False):
    pass


class ScoreOptions(DatasetOptions, ProviderBatchOptions, SliceOptions, total=False):
    labels: str | None
    """How the labels that correct the pass rate were sampled: `random`, `by-class` or `calibration`.

    `review` takes the store's labels from the random queue of `judge review`.
    """
    labels_by_id: Mapping[Any, Any] | None
    """Labels by row id, in place of the label columns."""
    scale: str | tuple[float, float] | None
    pass_grade: float | None
    gate_on: Literal["raw", "corrected"]


class RankOptions(DatasetOptions, total=False):
    max_pairs: Count | None
    """The most pairs to judge. Without it, 100 for each system."""
    scale: str | tuple[float, float] | None
    pass_grade: float | None


class ThemeOptions(JobOptions, total=False):
    max_themes: Count | None
    sample: Count | None
    """Only this many failures, drawn with `seed`."""
    seed: int


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def checked(kind: type, options: Mapping[str, Any], **shares: float | None) -> Any:
    """`options` as a `kind`. `shares` are further arguments that must lie from 0 to 1."""
    known: Sequence[str] = list(get_type_hints(kind))
    for name in options:
        if name not in known:
            raise InputError(f"There is no option {name!r}. {suggest(name, known)}")
    try:
        _adapter(dict[str, Share | None]).validate_python(shares)
        return _adapter(kind).validate_python(options)
    except ValidationError as error:
        raise InputError(explain(error)) from None
