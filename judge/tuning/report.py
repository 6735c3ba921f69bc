"""The results of a tuning, as plain data."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from judge.common.atomic import write_text
from judge.common.errors import InputError
from judge.common.text import one_line
from judge.core.rubric import ProbeName, Rubric, Tuned
from judge.core.viewing import HasPage, HasText
from judge.evidence.excerpt import Excerpt
from judge.files.write import check_destination
from judge.score_map.calibration import Calibration
from judge.stats.agreement_figures import Agreement
from judge.stats.figure import Figure

Split = Literal["train", "validation", "test"]
Conclusion = Literal["improved", "unproven", "regressed", "contaminated", "unchanged"]
# A probe may fool one row in twenty by chance.
TOLERATED_SHARE = 0.05


class Printed(HasText, BaseModel, frozen=True, defer_build=True):
    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))


class SplitSize(BaseModel, frozen=True, defer_build=True):
    rows: int
    """The labelled rows."""
    groups: int
    passes: int
    unlabelled: int


class Plan(Printed, frozen=True):
    """The sizes of the splits, and the smallest gain that they can show."""

    name: str
    source: str
    splits: dict[Split, SplitSize]
    detectable_gain: float | None
    """The gain in accuracy that the test rows would show four times in five."""
    shown: int
    """Test rows that a calibration report has listed, or that a version has as examples."""
    tested: int
    """Test rows in the groups that an earlier `finish` has looked at."""
    problem: str | None
    """Why the labels are not yet enough to search or finish."""
    notes: list[str]


class JudgedRow(Printed, Excerpt, frozen=True):
    """A train row, with what one version and the labeller said of it."""

    name: str
    position: int
    label: bool
    note: str
    passed: bool | None


class Version(Printed, frozen=True):
    """A rubric that was tried. Its figures follow the labels as they are now."""

    number: int
    """0 is the starting rubric."""
    parent: int | None
    note: str
    rubric: Rubric
    diff: str
    threshold: float
    """On the raw score: the `min_score` if one is set, or else fitted on the train rows.

    With `as_used`, a version that has a calibration gives its bar on the calibrated score.
    """
    train: Agreement
    validation: Agreement
    """The winner is chosen on these rows, so its figures here are likely to be too high."""
    fixed: list[JudgedRow]
    """The train rows that the parent got wrong and this gets right."""
    broken: list[JudgedRow]
    validation_fixed: int
    validation_broken: int
    unscored: int
    unscored_why: str = ""
    """Why one of the unscored rows has no score. A train row is preferred."""
    unjudged: int
    """Rows labelled since this version was tried. Trying it again judges only those."""
    calls: int
    cost_usd: float | None


class Versions(Printed, frozen=True):
    versions: list[Version]
    best: int
    """The number of the version to highlight."""


class Writing(BaseModel, frozen=True, defer_build=True):
    """The outcomes of the writer's calls."""

    model: str
    proposed: int = 0
    """The valid rubrics that it wrote."""
    rejected: list[str] = []
    """Why each reply was not used."""
    failed: list[str] = []
    """Why each call got no reply."""


class NotedRow(BaseModel, frozen=True, defer_build=True):
    name: str
    position: int
    label: bool
    note: str


class Draft(Printed, frozen=True):
    """A rubric that was made from the labellers' notes. It has not been tried."""

    rubric: Rubric
    writer: str | None
    """None if each theme became a criterion as it stood."""
    read: int
    """How many notes it was made from."""
    held_back: int
    """The notes on test rows, which were not read."""
    behind: dict[str, list[NotedRow]]
    """The rows whose notes led to each criterion, by its name."""
    unplaced: list[NotedRow]
    """The rows whose notes are behind no criterion."""
    notes: list[str]


class Search(HasPage, Printed, frozen=True):
    tried: list[Version]
    best: Version
    mistakes: list[JudgedRow] = []
    """The train rows that the best version gets wrong, up to 200."""
    writer: Writing | None
    draft: Draft | None = None
    stopped: str | None
    """The limit that ended it early."""
    calls: int
    spent_usd: float | None
    notes: list[str]


class Proof(BaseModel, frozen=True, defer_build=True):
    """The comparison of the start and the winner on the test rows."""

    split: str
    """A digest of the rows and their labels."""
    rows: int
    groups: int
    start: Agreement
    """With a threshold fitted as the winner's is, so that the gain is the rubric's."""
    winner: Agreement
    as_given: Agreement
    """The starting judge with the calibration and threshold that it came with."""
    kappa_gain: Figure
    p_value: float
    fixed: int
    broken: int
    unscored: int
    """Rows that either rubric left unscored. Where only one did, the row counts against the winner."""
    shown: int
    gain_unshown: Figure | None
    """Without the groups of the `shown` rows. A gain must hold here too."""


class ProbeChange(BaseModel, frozen=True, defer_build=True):
    """On how many of the rows a probe fooled each rubric."""

    rows: int
    start: int
    winner: int


class TuningReport(HasPage, Printed, frozen=True):
    format: Literal[1] = 1
    headline: str
    finding: Conclusion
    proven: bool
    gain: Figure
    """In accuracy on the test rows: the winner's less the start's."""
    labels_needed: int | None
    """For an unproven gain: about how many new labels would settle it."""
    winner: int
    rubric: Rubric
    """The winner's, or the start's if the winner did worse."""
    diff: str
    """From the start to the winner."""
    calibration: Calibration | None
    tuned: Tuned | None = None
    """The bar and calibration that `rubric` was tested with, which its saved file carries."""
    test: Proof | None
    """None when the start won, which leaves the test rows unseen."""
    probes: dict[ProbeName, ProbeChange]
    easier_to_fool: list[ProbeName]
    mistakes: list[JudgedRow] = []
    """The train rows that the winner gets wrong, up to 200."""
    versions: list[Version]
    plan: Plan
    model: str
    calls: int
    cost_usd: float | None
    notes: list[str]

    @property
    def winner_tuned(self) -> Tuned | None:
        """`tuned`, if it is for a version that replaced the start."""
        return self.tuned if self.test and self.finding != "regressed" else None

    def rubric_file(self) -> str:
        """The rubric as YAML, with the bar and calibration that it was tested with."""
        return commented(
            self.rubric.with_tuned(self.tuned), [f"{self.finding}: {self.headline}", *self.notes]
        )

    def save(self, path: str | os.PathLike[str]) -> list[Path]:
        """Writes the rubric, with the finding on top, and NAME.calibration.json beside it."""
        target, beside = destinations(path)
        write_text(target, self.rubric_file())
        if self.calibration:
            self.calibration.save(beside)
        return [target, beside] if self.calibration else [target]


def destinations(path: str | os.PathLike[str], source: Path | None = None) -> tuple[Path, Path]:
    target = Path(path).expanduser()
    if target.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"A rubric is saved as YAML. Give a name that ends in .yaml, not {str(path)!r}.")
    beside = target.with_suffix(".calibration.json")
    for each in (target, beside):
        check_destination(each, source)
    return target, beside


def commented(rubric: Rubric, comments: list[str]) -> str:
    return "".join([*(f"# {one_line(line, 500)}\n" for line in comments), rubric.to_yaml()])
