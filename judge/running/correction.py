"""Chooses and checks what corrects a batch's pass rate: labels, or a calibration's error rates."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import cast, get_args

from judge.common.errors import InputError, suggest
from judge.common.shipped import shipped
from judge.core.result import Result
from judge.evidence.evidence import Evidence, row_key
from judge.files.catalogue import catalogue
from judge.files.fields import RANDOM_COLUMN, folded
from judge.files.labels import Label, Scale, has_labels, read_label
from judge.files.layout import Layout
from judge.files.read import Record
from judge.jobs.options import ScoreOptions
from judge.judging.base import BaseJudge
from judge.reports.corrected import LABELS_UNUSED, Corrected, Design
from judge.reports.estimate import corrected_rate
from judge.reports.label_counts import LabelCounts, decision
from judge.running.dataset import Dataset, Row
from judge.score_map.calibration import Calibration, shipped_calibrations
from judge.stats import corrected as stats
from judge.stats.corrected import Cells
from judge.store.labels import random_sample, saved_entries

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
        self._scale = Scale.of(options.get("scale"), options.get("pass_grade"))
        self._by_id = self._read_by_id()
        self._warnings: list[str] = []
        self._counts = LabelCounts()
        self.notes: list[str] = []
        self._layout = self._label_layout()
        if reviewed:
            self._by_id = self._read_reviewed()

        if self._gated and min_pass_rate is None:
            raise InputError("--gate-on corrected needs a bar. Give --min-pass-rate.")
        if (self._design or self._gated) and not judges:
            raise InputError("There is no judge whose pass rate could be corrected. Give a rubric.")
        if self._design in ("random", "by-class"):
            self._check_labels()
        elif self._by_id is not None or self._scale:
            raise InputError(f"Say how the labelled rows were sampled: {_HOW}.")
        else:
            self._try_calibration()

    def _read_by_id(self) -> dict[str, Label] | None:
        if (given := self._options.get("labels_by_id")) is None:
            return None
        layout = Layout("labels_by_id", {"label": "label"}, [])
        records = {str(id): Record(0, f"id {id!r}", {"label": label}) for id, label in given.items()}
        return {id: read_label(layout, record, self._scale) for id, record in records.items()}

    def _label_layout(self) -> Layout:
        """In a file that `judge review` exported, `label` also holds rows that were picked as hard."""
        columns = self._dataset.joined or {column: column for column in self._dataset.columns}
        for name, column in columns.items() if self._design in ("random", "by-class") else ():
            if folded(name) == folded(RANDOM_COLUMN):
                self.notes.append(f"Only the labels in {column!r} correct the pass rate.")
                return Layout(self._dataset.name, {"label": column}, [])
        return self._dataset.layout

    def _read_reviewed(self) -> dict[str, Label]:
        if self._by_id is not None or self._scale or self._dataset.joined:
            raise InputError("--labels review reads the store's labels, and takes no others and no --scale.")
        rows = [(row.case.name, _key(row) if row.run.completed else None) for row in self._dataset]
        sample = random_sample(saved_entries(self._dataset.store), [key for _, key in rows])
        if not sample.labels and not sample.waiting:
            raise InputError(
                f"The store has no labels from the random queue for {self._dataset.name}. "
                "Give some in `judge review`, or use the same --store and --map as when you labelled."
            )
        self.notes += sample.notes()
        return {rows[place][0]: Label(passed) for place, passed in sample.labels.items()}

    def _label(self, row: Row) -> Label:
        if self._design == "calibration":
            return Label(None)
        if self._by_id is not None:
            return self._by_id.get(row.case.name, Label(None))
        return read_label(self._layout, row.record, self._scale)

    def _check_labels(self) -> None:
        name = self._dataset.name
        if self._by_id is None and not has_labels(self._layout):
            raise InputError(f"{name} has no `label` column. Add one, or name it with --map label=COLUMN.")
        unmatched, classes, split = set(self._by_id or ()), Counter[bool](), 0
        calibrations = [judge.calibration for judge in self._judges if judge.calibration]
        fitted, tuned = {key for it in calibrations for key in it.sample.split()}, False
        for row in self._dataset:
            unmatched.discard(row.case.name)
            label = self._label(row)
            split += label.passed is None and bool(label.ratings)
            if label.passed is not None and row.run.completed:
                classes[label.passed] += 1
                tuned = tuned or (bool(fitted) and _key(row) in fitted)
        if unmatched and self._dataset.whole:
            raise InputError(f"labels_by_id: {name} has no row with the id {min(unmatched)!r}.")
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
                yield _key(row)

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
            self._counts.add(row.case.group, self._label(row).passed, passed, sure_fail)

    def finish(self) -> Corrected | None:
        if self._design is None:
            return None
        seed, calibration = self._options.get("seed", 0), self._judges[0].calibration
        return corrected_rate(self._counts, self._design, seed, calibration, self._warnings)


def _key(row: Row) -> str:
    return row_key(Evidence.of(row.case, row.run))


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
