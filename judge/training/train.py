"""Trains a judge on a file's rows."""

import asyncio
from pathlib import Path
from typing import Unpack

from judge.common.sync import blocking
from judge.core.rubric import Rubric
from judge.files.read import Source, read_table
from judge.files.write import check_destination
from judge.jobs.job import Job
from judge.jobs.options import checked
from judge.judging.trained import METHOD
from judge.training.options import OnProgress, TrainOptions
from judge.training.report import TrainingReport


async def atrain(
    rows: Source,
    *,
    rubric: Rubric | str | Path | None = None,
    scores: str | None = None,
    save: str | Path | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[TrainOptions],
) -> TrainingReport:
    """Learns a judge that needs no key, from the labels of `rows` or the verdicts in the column `scores`.

    `rubric`, which may be a built-in name or a path, only names the judge and says which fields it reads.
    `save` is written only if the judge beats the base rate. `on_progress` is given how many rows have been
    read, and how many there are.
    """
    from judge.training.examples import examples_of
    from judge.training.pipeline import fitted, labelled_rows, read_features

    options = checked(TrainOptions, options)
    rubric = Rubric.load(rubric) if isinstance(rubric, str | Path) else rubric
    table = read_table(rows, encoding=options.get("encoding", "utf-8"))
    if save is not None:
        check_destination(save, table.path)
        if labels_file := options.get("labels_file"):
            check_destination(save, Path(labels_file).expanduser())
    async with Job({"progress": options.get("progress", False)}) as job:
        labelled = labelled_rows(table, job, scores, options)
        examples = examples_of(labelled, rubric)
        for line in (labelled.layout.describe(), *labelled.notes):
            job.say(line)
        features = await read_features(job, examples, on_progress)
    name = options.get("name") or (rubric.name if rubric else Path(save).stem if save else METHOD)
    report = await asyncio.to_thread(fitted, name, examples, features, scores, options.get("seed", 0))
    if save is not None and report.better:
        report.save(save)
    return report


train = blocking(atrain)
