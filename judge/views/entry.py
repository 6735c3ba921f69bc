"""What results and jobs ask of the views. Each medium is imported when it is first used."""

import os
from pkgutil import resolve_name
from typing import Any

from judge.views.terminal.progress import progress
from judge.views.terminal.stderr import say

__all__ = ["notebook_frame", "progress", "say", "terminal_view", "text", "write_page"]

# By the name of a result's class, so that printing one result imports no other feature.
_TERMINAL_VIEWS = {
    "Report": "report:report_view",
    "Breakdown": "report:breakdown_view",
    "Ranking": "ranking:ranking_view",
    "Themes": "themes:themes_view",
    "History": "history:history_view",
    "Comparison": "comparison:comparison_view",
    "CalibrationReport": "calibration:calibration_view",
    "JudgeComparison": "calibration:comparison_view",
    "ProbeReport": "probes:probe_view",
    "TrainingReport": "training:training_view",
    "PairwiseReport": "pairwise:pairwise_view",
    "WatchReport": "watch:watch_view",
    "Printed": "tuning:view",
}


def terminal_view(result: object) -> Any:
    name = next(it.__name__ for it in type(result).__mro__ if it.__name__ in _TERMINAL_VIEWS)
    return resolve_name(f"judge.views.terminal.{_TERMINAL_VIEWS[name]}")(result)


def text(result: object) -> str:
    from judge.views.terminal.widgets import as_plain_text

    return as_plain_text(terminal_view(result))


def write_page(path: str | os.PathLike[str], result: object) -> None:
    from judge.views.html import page

    page.write_page(path, result)


def notebook_frame(result: object) -> str:
    from judge.views.html import page

    return page.notebook_frame(result)
