"""What training found, and the judge that it made."""

import os

from pydantic import BaseModel, Field

from judge.common.atomic import write_text
from judge.common.errors import InputError
from judge.core.viewing import HasText
from judge.judging.trained import Trained, TrainedJudge
from judge.loading.handwritten import dump_yaml
from judge.stats.agreement_figures import Agreement
from judge.stats.figure import Figure

_HEADER = "# Written by `judge train`. Use it with --judge. It holds words and pairs of words of the rows.\n"


class TrainingReport(HasText, BaseModel, frozen=True, defer_build=True):
    name: str
    rows: int
    groups: int
    reads: list[str]
    scores: str | None
    """The column of verdicts that it learned from. None if it learned from labels."""
    base_rate: Figure
    """The accuracy of always giving the commoner label."""
    commoner_label: str
    out_of_fold: Agreement
    better: bool
    """Whether it is shown to beat the base rate. If not, there is no judge."""
    notes: list[str]
    trained: Trained | None = Field(exclude=True, repr=False)

    @property
    def judge(self) -> TrainedJudge:
        """Raises if it is not `better`."""
        if self.trained is None:
            raise InputError(
                "There is no trained judge: it was not shown to be better than always giving the commoner "
                "label. Label more rows, or use a hosted model for this rubric."
            )
        return TrainedJudge(self.trained, name=self.name)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the judge as YAML, for `--judge` and `load_judge`. Raises if it is not `better`."""
        spec = {"format": 1, "name": self.name, "trained": self.judge.trained.model_dump(mode="json")}
        write_text(path, _HEADER + dump_yaml(spec))
