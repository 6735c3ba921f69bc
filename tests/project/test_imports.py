"""What the tests and the slow scripts import, and where SQL is written."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
SCRIPTS = [
    script
    for folder in ("benchmarks", "calibrations", "docs", "examples")
    for script in sorted((ROOT / folder).rglob("*.py"))
    if ".envs" not in script.parts  # the environments of the benchmarks' peers
]


def imported(path):
    """The dotted name of everything that a file imports, inside functions too."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module or ''}.{alias.name}" for alias in node.names)


def test_no_test_file_is_imported():
    found = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in sorted((ROOT / "tests").rglob("*.py"))
        for name in imported(path)
        if any(part.startswith("test_") for part in name.split("."))
    ]
    assert not found, "Move what tests share to tests/support/:\n" + "\n".join(found)


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.name)
def test_what_a_script_imports_from_the_package_exists(script):
    for name in imported(script):
        if name.partition(".")[0] == "judge":
            pkgutil.resolve_name(name)


def test_all_sql_is_in_the_store():
    sql = re.compile(
        r"\b(SELECT .+ FROM|INSERT (OR \w+ )?INTO|UPDATE \w+ SET|DELETE FROM|CREATE TABLE|PRAGMA)\b"
    )
    reaches_sqlite = re.compile(r"\bsqlite3\b|\bstore\.(query|first|pages|write|write_now|transaction)\(")
    having = {
        path.relative_to(ROOT / "judge").parts[0]
        for path in (ROOT / "judge").rglob("*.py")
        if sql.search(text := path.read_text(encoding="utf-8")) or reaches_sqlite.search(text)
    }
    assert having == {"store"}
