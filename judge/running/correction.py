"""Chooses and checks what corrects a batch's pass rate: labels, or a calibration's error rates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast, get_args

from judge.common.errors import InputError, suggest
from judge.common.shipped import shipped
from judge.core.result import Result
from judge.files.catalogue import catalogue
from judge.files.labels import Scale
from judge.jobs.options import ScoreOptions
from judge.judging.base import BaseJudge
from judge.reports.corrected import LABELS_UNUSED, Corrected, Design
from judge.reports.estimate import corrected_rate
from judge.reports.label_counts import LabelCounts, decision
from judge.running.dataset import Dataset, Row
from judge.running.row_labels import RowLabels, key_of
from judge.score_map.calibration import Calibration, shipped_calibrations
from judge.stats import corrected as stats
from judge.stats.corrected import Cells

_HOW = "--labels random, or --labels by-class if they were picked by their true class"


class Correction:
    """Checks the labels before any call is paid for, and then pairs each result with its label."""

    def __init__(
        self,
        dataset: Dataset,
        judges: Sequence[BaseJudge],
        options: ScoreOptions,
        min_pass_rate: float | None,
    ) -> None:
        self._dataset, self._judges, self._options = dataset, judges, options
        self._gated = options.get("gate_on") == "corrected"
        reviewed = (options.get("labels") or "").strip().lower() == "review"
        self._design = "random" if reviewed else _design(options.get("labels"))
        self._labels: RowLabels | None = None
        self._warnings: list[str] = []
        self._counts = LabelCounts()
        self.notes: list[str] = []

        if self._gated and min_pass_rate is None:
            raise InputError("--gate-on corrected needs a bar. Give --min-pass-rate.")
        if (self._design or self._gated) and not judges:
            raise InputError("There is no judge whose pass rate could be corrected. Give a rubric.")
        if self._design in ("random", "by-class"):
            self._labels = RowLabels(dataset, options, from_review=reviewed)
            self.notes += self._labels.notes
            self._check_labels(self._labels)
        elif options.get("labels_by_id") is not None or Scale.of(
            options.get("scale"), options.get("pass_grade")
        ):
            raise InputError(f"Say how the labelled rows were sampled: {_HOW}.")
        else:
            self._try_calibration()

    def _check_labels(self, labels: RowLabels) -> None:
        unmatched, classes, split = set(labels.by_id or ()), Counter[bool](), 0
        calibrations = [judge.calibration for judge in self._judges if judge.calibration]
        fitted, tuned = {key for it in calibrations for key in it.sample.split()}, False
        for row in self._dataset:
            unmatched.discard(row.case.name)
            label = labels.of(row)
            split += label.passed is None and bool(label.ratings)
            if label.passed is not None and row.run.completed:
                classes[label.passed] += 1
                tuned = tuned or (bool(fitted) and key_of(row) in fitted)
        if unmatched and self._dataset.whole:
            raise InputError(f"labels_by_id: {self._dataset.name} has no row with the id {min(unmatched)!r}.")
        if split:
            self._warnings.append(f"Rows whose raters are evenly split count as unlabelled: {split:,}.")
        if not classes:
            self._give_up("no completed row has a label", asked=self._gated)
        elif self._design == "by-class" and len(classes) < 2:
            self._give_up("labels picked by class must hold both passes and fails", asked=True)
        elif tuned and self._design == "by-class":
            why = "the judge's calibration was fitted on labelled rows that are here; label others"
            self._give_up(why, asked=True)
        elif tuned:
            self._warnings.append(
                "The judge's calibration was fitted on labelled rows that are here, which may flatter it."
            )

    def _try_calibration(self) -> None:
        asked = self._gated or self._design is not None
        calibration = self._judges[0].calibration if len(self._judges) == 1 else None
        if self._judges and not self._design and self._dataset.layout.columns.keys() & {"label", "labels"}:
            self.notes.append(f"{LABELS_UNUSED} To correct the pass rate with them, give {_HOW}.")
        if calibration is None:
            if asked:
                self._give_up(f"it takes one judge with a --calibration, or labels and {_HOW}", asked)
        elif from_public_data(calibration, self._dataset.name):
            if asked:
                why = f"the calibration's error rates are from other data ({calibration.source}), not yours"
                self._give_up(f"{why}; label some of your rows and give {_HOW}", asked)
        elif mismatch := self._mismatch(calibration):
            self._give_up(mismatch, asked)
        else:
            self._design = "calibration"

    def _mismatch(self, calibration: Calibration) -> str | None:
        if calibration.band:
            return "the calibration's error rates are of all rows, and the judge abstains on some"
        bars = {self._judges[0].bar(self._options.get("min_score"))[0]}

        def keys() -> Iterator[str]:
            for row in self._dataset:
                bars.update([] if row.case.min_score is None else [row.case.min_score])
                yield key_of(row)

        shared = calibration.fitted_among(keys())
        if others := bars - {calibration.threshold}:
            threshold = f"its threshold, {calibration.threshold:g}"
            return f"the calibration's error rates hold at {threshold}, and min_score is {min(others):g}"
        if 2 * shared >= len(self._dataset):
            return "the calibration was measured on these very rows, so it would only repeat their labels"
        if shared:
            self._warnings.append(
                f"The calibration was measured on about {shared:,} of these rows; the interval assumes none."
            )
        return stats.unusable(Cells(**calibration.counts.model_dump()))

    def _give_up(self, why: str, asked: bool) -> None:
        if asked:
            raise InputError(f"The pass rate cannot be corrected: {why}.")
        self._design = None
        self.notes.append(f"The pass rate is uncorrected: {why}.")

    def add(self, row: Row, result: Result) -> None:
        if self._design is not None:
            passed, sure_fail = decision(result.status, result.marks.values())
            label = self._labels.of(row).passed if self._labels else None
            self._counts.add(row.case.group, label, passed, sure_fail)

    def finish(self) -> Corrected | None:
        if self._design is None:
            return None
        seed, calibration = self._options.get("seed", 0), self._judges[0].calibration
        return corrected_rate(self._counts, self._design, seed, calibration, self._warnings)


def _design(given: str | None) -> Design | None:
    design = given and given.strip().lower().replace("_", "-")
    if design is None or design in get_args(Design):
        return cast(Design | None, design)
    if "." in design:
        raise InputError(
            f"--labels says how the labels were sampled, and takes no file. Give --labels-file {given} (or "
            f"copy them into a `label` column of the whole file), and {_HOW}."
        )
    raise InputError(
        f"--labels {given!r} cannot correct a pass rate. {suggest(design, [*get_args(Design), 'review'])} "
        "Rows that were picked by the judge's verdict, for looking hard, or in an unknown way fit none of "
        "them, and would give a confident wrong figure: label a random sample."
    )


def from_public_data(calibration: Calibration, source: str | None = None) -> bool:
    """A shipped calibration, a copy of one, or one fitted on a built-in dataset other than `source`."""
    for it in shipped_calibrations().values():
        if it == calibration or (
            it.source and (it.source, it.counts) == (calibration.source, calibration.counts)
        ):
            return True
    public = {*catalogue(), *shipped("datasets", ".jsonl")}
    return calibration.source in public and calibration.source != source
