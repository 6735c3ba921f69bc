"""The steps of training: choosing the labels, reading the rows, and fitting."""

import asyncio

from threadpoolctl import threadpool_limits

from judge.calibration.labelled_rows import LabelledRows
from judge.common.errors import InputError
from judge.files.labels import Scale, read_span
from judge.files.read import Table
from judge.jobs.job import Job
from judge.judging.base import DEFAULT_MIN_SCORE
from judge.judging.embedded import embeddings, language
from judge.judging.embedded.linear.features import Features, main_text, read_row
from judge.judging.embedded.runtime import count_workers
from judge.judging.trained import MIN_SCORE, Trained
from judge.stats.agreement import agreement
from judge.training.examples import JudgedRows, TrainingExamples
from judge.training.fit import fit_and_test
from judge.training.options import OnProgress, TrainOptions
from judge.training.report import TrainingReport

_LANGUAGE_SAMPLE = 200
_MOST_IN_OTHER_LANGUAGES = 0.02


def labelled_rows(table: Table, job: Job, scores: str | None, options: TrainOptions) -> LabelledRows:
    scale = Scale.of(options.get("scale"), options.get("pass_grade"))
    bar, span = options.get("min_score"), options.get("score_scale")
    if scores is None:
        if bar is not None or span is not None:
            raise InputError(
                "--min-score and --score-scale apply to a column of scores. Give --scores COLUMN."
            )
        return LabelledRows(table, job.store, options, scale, require=())
    if scale:
        raise InputError("--scale applies to labels. For the scale of --scores, give --score-scale.")
    bar = DEFAULT_MIN_SCORE if bar is None else bar
    low, high = read_span(span or (0, 1), "--score-scale")
    rows = JudgedRows(table, job.store, options, scores, (low, high), bar)
    if rows.has_numbers:
        rows.notes.append(
            f"A score of {low + bar * (high - low):g} or more counts as a pass. --min-score sets that."
        )
    return rows


async def read_features(
    job: Job, examples: TrainingExamples, on_progress: OnProgress | None
) -> list[Features]:
    await asyncio.to_thread(embeddings.load)
    total = len(examples.evidence)
    read: dict[int, Features] = {}

    async def read_one(at: int) -> None:
        read[at] = await asyncio.to_thread(read_row, examples.evidence[at], examples.fields)
        if on_progress:
            on_progress(len(read), total)

    await job.each(range(total), read_one, count_workers())
    return [read[at] for at in range(total)]


def fitted(
    name: str, examples: TrainingExamples, features: list[Features], scores: str | None, seed: int
) -> TrainingReport:
    labels, groups = examples.labels, examples.groups
    with threadpool_limits(1):
        weights, chances = fit_and_test(features, labels, groups, seed)
    found = agreement(labels, chances >= MIN_SCORE, chances, groups=groups, seed=seed)
    commoner = labels.mean() >= 0.5
    base_rate = agreement(labels, [commoner] * len(labels), groups=groups, seed=seed).accuracy
    better = _is_above(found.kappa.low, 0) and _is_above(found.accuracy.value, base_rate.value)
    trained = Trained(
        reads=examples.fields,
        english=_is_english(examples),
        rows=len(labels),
        kappa=found.kappa,
        weights=weights,
    )
    return TrainingReport(
        name=name,
        rows=len(labels),
        groups=len(set(groups)),
        reads=examples.fields,
        scores=scores,
        base_rate=base_rate,
        commoner_label="pass" if commoner else "fail",
        out_of_fold=found,
        better=better,
        notes=examples.notes,
        trained=trained if better else None,
    )


def _is_above(value: float | None, bar: float | None) -> bool:
    return value is not None and bar is not None and value > bar + 1e-9


def _is_english(examples: TrainingExamples) -> bool:
    sample = examples.evidence[:: max(len(examples.evidence) // _LANGUAGE_SAMPLE, 1)]
    others = sum(bool(language.unreadable(main_text(it, examples.fields))) for it in sample)
    return others <= _MOST_IN_OTHER_LANGUAGES * len(sample)
