"""Tells whether an argument names rows or a report."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from judge.common.errors import InputError

if TYPE_CHECKING:
    from judge.reports.report import Report


def rows_or_report(name: str, store: str) -> "str | Report":
    """A file comes before a report of the same name, and a report before a dataset."""
    from judge.common.shipped import shipped
    from judge.files.catalogue import catalogue
    from judge.reports.file import is_report_file
    from judge.reports.report import Report

    if is_report_file(name):
        return Report.load(name, store)
    if name == "-" or (os.path.exists(name) and not os.path.isdir(name)):  # noqa: PTH110, PTH112
        return name
    try:
        return Report.load(name, store)
    except InputError:
        if Path(name).suffix or name.lower() in {*shipped("datasets", ".jsonl"), *catalogue()}:
            return name
        raise
