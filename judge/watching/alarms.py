"""Raises alarms: saves each, prints it, and posts it. A flood of one kind becomes a single message."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from judge.common.text import one_line
from judge.core.result import Result
from judge.evidence.task import input_text
from judge.reader.tracing.span import iso_time
from judge.store.watches import SavedWatch
from judge.watching.state import Alarm, AlarmExample, AlarmKind, State

BURST = 5
BURST_SECONDS = 600


@dataclass
class _Announced:
    times: deque[float] = field(default_factory=lambda: deque(maxlen=BURST))
    withheld: int = 0
    latest: Alarm | None = None

    def has_room(self) -> bool:
        return len(self.times) < BURST or time.time() - self.times[0] >= BURST_SECONDS


class Alarms:
    def __init__(self, saved: SavedWatch, state: State, announce: Callable[[Alarm], None]) -> None:
        self._saved, self._state, self._announce = saved, state, announce
        self._kinds: dict[AlarmKind, _Announced] = {}
        self.announced = 0
        """In this run."""

    def add(
        self, kind: AlarmKind, reason: str, at: str | None = None, examples: Sequence[AlarmExample] = ()
    ) -> None:
        counts = self._state.counts
        alarm = Alarm(
            kind=kind,
            row=counts.rows,
            time=at or iso_time(time.time()),
            reason=reason,
            examples=list(examples),
        )
        self._saved.add_alarm(alarm.model_dump_json())
        counts.alarm_count += 1
        announced = self._kinds.setdefault(kind, _Announced())
        announced.withheld, announced.latest = announced.withheld + 1, alarm
        self.announce_withheld()

    def announce_withheld(self, *, ending: bool = False) -> None:
        for announced in self._kinds.values():
            if (alarm := announced.latest) and (ending or announced.has_room()):
                if announced.withheld > 1:
                    more = (
                        f" This is the latest of {announced.withheld:,} such alarms since the last message."
                    )
                    alarm = alarm.model_copy(update={"reason": alarm.reason + more})
                self._announce(alarm)
                self.announced += 1
                announced.times.append(time.time())
                announced.withheld, announced.latest = 0, None


def example_of(result: Result) -> AlarmExample:
    task = result.case.input
    asked = [turn for turn in task if turn.get("role") == "user"][-1:] if isinstance(task, list) else task
    return AlarmExample(
        id=one_line(result.name, 200),
        input=one_line(input_text(asked or task).removeprefix("user: "), 200),
        output=one_line(result.run.output, 200),
        why=one_line("; ".join(result.forbidden or result.failures), 300),
    )


def alarm_lines(alarm: Alarm) -> list[str]:
    """For stderr and for a chat message."""
    lines = [f"Alarm at {alarm.time}, row {alarm.row:,}: {alarm.reason}"]
    for it in alarm.examples:
        lines += [f"  {it.id}: {it.why}", f"    {one_line(it.input, 50)} -> {one_line(it.output, 50)}"]
    return lines
