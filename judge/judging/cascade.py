"""A cheap judge answers what it is sure of, and passes the rest on."""

from collections.abc import Sequence
from copy import copy
from typing import Self

from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.judging.base import BaseJudge, CalibrationChoice, checked_share
from judge.judging.composite import Composite, Members
from judge.judging.pooling import aligned_ends, totals
from judge.score_map.parts import certainty

NO_BAND = "The stage {stage} has no band, so it passes on only the rows that it cannot score."


class Cascade(Composite):
    """Asks each stage in turn until one gives a score. A stage that abstains or fails passes the row on.

    A stage abstains by the band in its calibration. One that has no band passes on the scores that lie
    between `1 - min_certainty` and `min_certainty`. The score is the answering stage's, stretched to put
    that stage's own bar at 0.7.
    """

    _asks_all = False

    def __init__(
        self,
        stages: Members,
        *,
        min_certainty: float | None = None,
        name: str | None = None,
        min_score: float | None = None,
        calibration: CalibrationChoice = None,
    ) -> None:
        self.min_certainty = checked_share("min_certainty", min_certainty)
        super().__init__(stages, name, min_score, calibration)

    def _set_members(self, members: Sequence[BaseJudge]) -> None:
        super()._set_members(members)
        self.needs = [need for need in self.needs if all(need in stage.needs for stage in members)]
        self.notes = [*self.notes] + [
            NO_BAND.format(stage=label)
            for label, stage in zip(self.labels, members[:-1], strict=False)
            if not _has_band(stage) and self.min_certainty is None
        ]

    @property
    def _settings(self) -> object:
        return self.min_certainty

    def asking_all(self) -> Self:
        """A copy that gives the same scores but asks every stage on every row, for fitting a band."""
        other = copy(self)
        other._asks_all = True
        return other

    def stops_at(self, index: int, verdict: Verdict) -> bool:
        """Whether a row that has got as far as this stage goes no further."""
        if index == len(self.members) - 1:
            return True
        if verdict.score is None:
            # A reply that waits in a provider batch is paid for, and may yet make the next stage needless.
            return verdict.error == "pending"
        return _has_band(self.members[index]) or certainty(verdict.score) >= (self.min_certainty or 0)

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        asked: list[Verdict] = []
        last = None
        for index in range(len(self.members)):
            asked.append(verdict := await self._ask_member(index, evidence, dispatcher, sample))
            if last is None and self.stops_at(index, verdict):
                last = index
            if last is not None and not self._asks_all:
                break
        assert last is not None
        answer, fields = asked[last], totals(asked)
        fields["notes"] += [
            f"The stage {it.judge} could not score some rows ({it.error}), and passed them on."
            for it in asked[:last]
            if it.error not in (None, "abstained")
        ]
        low, high = aligned_ends(answer)
        score = None if answer.score is None else low
        decided = score is not None or answer.bounds
        return Verdict(
            **answer.model_dump(
                include={"reason", "criteria", "claims", "turn", "missed", "method", "mass", "error"}
            ),
            **fields,
            score=score,
            raw_score=score,
            bounds=answer.bounds and (low, high),
            stage=answer.judge if decided else None,
            spread=answer.spread if decided else None,
        )


def _has_band(stage: BaseJudge) -> bool:
    return bool(stage.calibration and stage.calibration.band)
