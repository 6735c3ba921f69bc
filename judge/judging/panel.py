"""Several judges that each score the answer."""

from functools import partial
from typing import get_args

from judge.common.errors import InputError, suggest
from judge.core.verdict import Verdict
from judge.dispatch.dispatcher import Dispatcher
from judge.evidence.evidence import Evidence
from judge.judging.base import CalibrationChoice
from judge.judging.composite import Composite, Members
from judge.judging.pooling import Combine, ask_all, pooled


class Panel(Composite):
    """The mean or the median of its members' scores, with each member's verdict and the spread kept.

    A member that gives no score is filled in as 0 and as 1, and the row is decided only if both agree.
    A required criterion that any member finds missed fails the row.
    """

    def __init__(
        self,
        members: Members,
        combine: Combine = "mean",
        *,
        name: str | None = None,
        min_score: float | None = None,
        calibration: CalibrationChoice = None,
    ) -> None:
        if combine not in get_args(Combine):
            raise InputError(
                f"A panel cannot combine by {combine!r}. {suggest(str(combine), get_args(Combine))}"
            )
        self.combine = combine
        super().__init__(members, name, min_score, calibration)

    @property
    def _settings(self) -> object:
        return self.combine

    async def raw_verdict(self, evidence: Evidence, dispatcher: Dispatcher, sample: int) -> Verdict:
        prints = [member.fingerprint for member in self.members]
        # Equal members would share one cached reply, so each has sample numbers of its own.
        asks = [
            partial(
                self._ask_member, n, evidence, dispatcher, sample * prints.count(it) + prints[:n].count(it)
            )
            for n, it in enumerate(prints)
        ]
        return pooled(await ask_all(asks, self.models), self.combine, [it.can_miss for it in self.members])
