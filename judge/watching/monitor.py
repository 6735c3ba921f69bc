"""Counts each result, and tells from the stream of them when something is wrong."""

import time
from typing import Any

from judge.common.costs import total_cost
from judge.common.text import as_text, one_line, plural
from judge.core.result import Result
from judge.stats.sequential import Detector
from judge.store.watches import SavedWatch
from judge.watching.alarms import Alarms, example_of
from judge.watching.grading import Outage
from judge.watching.options import WatchOptions
from judge.watching.row_reader import value_at
from judge.watching.state import State, VersionCounts

EXAMPLES = 3
RECOVERY_ROWS = 20
MAX_OTHER_VERSIONS = 8
OUTAGE_ROWS, OUTAGE_SECONDS = 5, 60
"""A provider that is down is an alarm once this many rows wait for it, or after this long."""
TESTED_TURNS = (1, 2, 3, 4, 6, 8, 12, 16, 32)
"""The rows of one conversation are alike, so no test takes two of them. Each of these turns has its own."""
# After these errors only a failed check could decide a row, so such rows are left out of the pass rate.
_JUDGE_UNAVAILABLE = ("budget", "timeout", "rate_limit", "provider")


class Monitor:
    def __init__(
        self,
        saved: SavedWatch,
        state: State,
        alarms: Alarms,
        options: WatchOptions,
        bars: tuple[float | None, float | None],
    ) -> None:
        """`bars` are the pass rate that is asked for, and that rate as the judges would show it."""
        self._saved, self._state, self._alarms, self._options = saved, state, alarms, options
        self._asked, self._bar = bars
        self._unsaved: dict[str, tuple[int, int]] = {}

    def committed(self) -> None:
        self._unsaved.clear()

    def add(self, result: Result, values: dict[str, Any], at: str, *, sampled: bool) -> None:
        """`at` is the row's time. A row that was not sampled has had only its checks."""
        state, version = self._state, self._version(values)
        if state.is_quiet:
            state.is_quiet = False
        if not state.forbids and (result.case.never or result.case.never_calls):
            state.forbids = True
        if over_cap := any(it.error == "budget" for it in result.verdicts.values()):
            state.counts.over_cap += 1
        if result.verdicts:
            state.judge_answers = not any(it.error in _JUDGE_UNAVAILABLE for it in result.verdicts.values())
        if not result.passed:
            kept = state.examples.setdefault("unscored" if result.status == "unscored" else "failing", [])
            kept[:] = [*kept[1 - EXAMPLES :], example_of(result)]
        if sampled:
            self._count(result, at)
        self.check_forbidden(result, values, at)
        if result.unverified:
            state.counts.unverified += 1
            if version:
                version.unverified += 1
        # While no judge answers, only failures would be decided, and the rate would look far too low.
        if sampled and state.judge_answers:
            self._test_pass_rate(result, at)
            if version and version is not state.no_version:
                self._add_to_version(version, result)
            self._test_unscored(result, at)
            return
        if self._asked is not None and result.marks and not result.run.unread:
            held = result.run.completed and False not in result.marks.values()
            self._test_checks(result, held, at)
        if sampled:
            self._test_unscored(result, at)
            # A row that no judge was asked about, such as an incomplete one, does not show why none answers.
            if version and (over_cap or (not result.verdicts and state.counts.over_cap)):
                version.over_cap += 1
            elif version:
                version.rows += 1  # a provider may refuse only one version's answers
                version.unscored += 1

    def check_forbidden(self, result: Result, values: dict[str, Any], at: str) -> None:
        if not result.forbidden:
            return
        self._state.counts.forbidden += 1
        if version := self._version(values):
            version.forbidden += 1
        reason = f"Something forbidden happened: {one_line(result.forbidden[0], 300)}."
        self._alarms.add("forbidden", reason, at, [example_of(result)])

    def check_traffic(self, quiet_after: float, listening_since: float) -> None:
        """One alarm for each silence."""
        state = self._state
        silence = time.time() - max(state.last_arrival or state.created, listening_since)
        if state.is_quiet and time.time() - (state.last_arrival or 0) >= quiet_after:
            return
        state.is_quiet = silence >= quiet_after
        if state.is_quiet:
            span = f"{silence / 60:,.0f} minutes" if silence >= 120 else f"{silence:.0f} s"
            self._alarms.add("quiet", f"Traffic has stopped: no row has come for {span}.")

    def check_outage(self, outage: Outage) -> None:
        """One alarm for each outage."""
        held = self._saved.count_held()
        if not outage.alarmed and (held >= OUTAGE_ROWS or time.time() - outage.since >= OUTAGE_SECONDS):
            outage.alarmed = True
            self._alarms.add(
                "unscored",
                f"The judge's provider is not answering, which leaves {plural(held, 'row')} unscored "
                f"until it does. The checks go on. It said: {outage.message}",
            )

    def _count(self, result: Result, at: str) -> None:
        state, counts = self._state, self._state.counts
        counts.rows += 1
        setattr(counts, result.status, getattr(counts, result.status) + 1)
        state.trend.add(at, result.passed, result.status == "unscored")
        if result.verdicts:
            state.cost_usd = total_cost((state.cost_usd, *(it.cost_usd for it in result.verdicts.values())))

    def _count_in_conversation(self, name: str, result: Result, hit: bool) -> tuple[int, int]:
        """Adds the row to its conversation's, and returns their count and their hits."""
        if result.case.group is None:
            return 1, hit
        key = f"{name}:{result.case.group}"
        count, hits = self._unsaved.get(key) or self._saved.seen(key).get(key, (0, 0))
        self._unsaved[key] = count + 1, hits + hit
        self._saved.see(key, count + 1, hits + hit)
        return count + 1, hits + hit

    def _turn(self, name: str, result: Result, at: str) -> int:
        """The row's turn in its conversation. It restarts each hour, so a few busy users are still tested."""
        return self._count_in_conversation(f"{name} {at[:13]}", result, False)[0]

    def _test(self, name: str, bar: float, turn: int, good: bool) -> str | None:
        """Adds a row to a test. If that raises an alarm, returns a phrase such as "9 of the last 20 rows"."""
        if turn not in TESTED_TURNS and bar < 1:
            return None
        detectors, key = self._state.detectors, f"{name} {turn if bar < 1 else 1}"
        if key not in detectors:
            detectors[key] = Detector(bar, self._options["false_alarm_rows"])
        if (stretch := detectors[key].add(good)) is None:
            return None
        # The tests of the other turns would raise the same alarm again.
        for other, detector in detectors.items():
            if other.startswith(f"{name} "):
                detector.reset()
        passes, rows = stretch
        which = "rows" if turn == 1 or bar == 1 else f"rows that were turn {turn} of their conversation"
        return "the last row" if rows == 1 else f"{rows - passes:,} of the last {rows:,} {which}"

    def _test_pass_rate(self, result: Result, at: str) -> None:
        state = self._state
        if result.status == "unscored":
            return
        turn = self._turn("decided", result, at)
        state.units += turn == 1
        state.untested += turn not in TESTED_TURNS
        if self._bar is None or self._asked is None:
            return
        if state.since_alarm is not None:
            passes, rows = state.since_alarm[0] + result.passed, state.since_alarm[1] + 1
            state.since_alarm = (
                None if rows >= RECOVERY_ROWS and passes / rows >= self._bar else (passes, rows)
            )
        if evidence := self._test("judged", self._bar, turn, result.passed):
            state.since_alarm = (0, 0)
            moved = f" ({self._bar:.1%} as this judge would show it)" if self._bar != self._asked else ""
            reason = f"The pass rate is below {self._asked * 100:g}%{moved}: {evidence} failed."
            self._alarms.add("pass_rate", reason, at, state.examples.get("failing", ()))

    def _test_checks(self, result: Result, held: bool, at: str) -> None:
        """A row that fails a check cannot pass, so too many of those is an alarm even with no judge."""
        assert self._asked is not None
        if evidence := self._test("checked", self._asked, self._turn("checked", result, at), held):
            reason = (
                f"The pass rate is below {self._asked * 100:g}%: among the rows that no judge saw, "
                f"{evidence} failed a check."
            )
            self._alarms.add("pass_rate", reason, at, self._state.examples.get("failing", ()))

    def _test_unscored(self, result: Result, at: str) -> None:
        most, scored = self._options["max_unscored"], result.status != "unscored"
        if evidence := self._test("scored", 1 - most, self._turn("scored", result, at), scored):
            reason = f"Unscored rows have risen above {most * 100:g}%: {evidence} got no score."
            self._alarms.add("unscored", reason, at, self._state.examples.get("unscored", ()))

    def _version(self, values: dict[str, Any]) -> VersionCounts | None:
        if not (column := self._options.get("rollout")):
            return None
        found, state = value_at(values, column), self._state
        name = "" if found is None else as_text(found).strip()
        if not name:
            return state.no_version
        if name in (self._options["old"], self._options["new"]):
            return state.old if name == self._options["old"] else state.new
        if len(state.other_versions) < MAX_OTHER_VERSIONS and name[:60] not in state.other_versions:
            state.other_versions.append(name[:60])
        return None

    def _add_to_version(self, version: VersionCounts, result: Result) -> None:
        version.rows += 1
        if result.status == "unscored":
            version.unscored += 1
            return
        count, hits = self._count_in_conversation(
            "old" if version is self._state.old else "new", result, result.passed
        )
        version.units += count == 1
        version.passes += hits / count - ((hits - result.passed) / (count - 1) if count > 1 else 0)
