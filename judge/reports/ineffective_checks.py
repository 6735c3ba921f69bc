"""Finds checks that cannot fail as they are written, so that the report can warn of them."""

from difflib import get_close_matches

from judge.core.result import Result
from judge.reports.about import About

MAX_NAMES = 200


class IneffectiveChecks:
    def __init__(self, about: About) -> None:
        self._about = about
        self._tools = set(about.tool_names)
        self._never: set[str] = set()
        self._never_calls: set[str] = set()
        self._guards_log = self._log_is_empty = self._logged = self._unread_reference = False
        self._expects_entry = False

    def add(self, result: Result) -> None:
        case, run = result.case, result.run
        self._logged |= bool(run.log)
        self._log_is_empty |= run.log == []
        self._guards_log |= bool(case.never)
        self._expects_entry |= bool(case.log)
        self._unread_reference |= bool(case.reference) and run.completed and not result.verdicts
        if run.steps and len(self._tools) < MAX_NAMES:
            self._tools.update(step.name for step in run.steps)
        if case.never and not result.forbidden and len(self._never) < MAX_NAMES:
            self._never.update(it for it in case.never if isinstance(it, str))
        if case.never_calls and len(self._never_calls) < MAX_NAMES:
            self._never_calls.update(it if isinstance(it, str) else it.name or "" for it in case.never_calls)

    def notes(self) -> list[str]:
        notes = [
            f"`never: {name}` reads the log. To forbid a call of that tool, use `never_calls`."
            for name in sorted(self._never & self._tools)
        ]
        for name in sorted(self._never_calls - self._tools):
            for tool in get_close_matches(name, self._tools, n=1, cutoff=0.88):
                notes.append(f"`never_calls` names {name!r}, which no run called. Did you mean {tool!r}?")
        # One scenario on its own may rightly log nothing.
        empty = self._about.whole and self._log_is_empty and not self._logged
        # Where an entry is expected, an empty log already fails, and the failure names the entry.
        if empty and self._guards_log and not self._expects_entry:
            notes.append("Every log is empty, so `never` had nothing to find. Check the log's source.")
        if self._unread_reference and self._about.kind == "run":
            notes.append("A `reference` is read only by a judge. Add `rubric: correctness`, or use `equals`.")
        return notes
