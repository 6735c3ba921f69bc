"""Runs the examples of the README and the docs, each page in an empty folder, and checks the output shown.

support/doc_examples.py has the conventions. `pytest tests/project/test_docs.py --update-docs` rewrites
the output that is out of date.
"""

import re
import shutil
from pathlib import Path

import pytest
from support.doc_examples import BLOCK, TERMINAL, run_page, with_real_output
from support.shown_output import matches, updated

ROOT = Path(__file__).parent.parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_print_what_is_shown(page, monkeypatch, pytestconfig):
    # A tutorial runs as a user would run it: in a shell, with nothing but the installed package.
    tutorial = page.name.startswith("tutorial")
    if not tutorial:
        shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.syspath_prepend(Path.cwd())
    for name, value in TERMINAL.items():
        monkeypatch.setenv(name, value)
    text = page.read_text(encoding="utf-8")
    stale = [output for output in run_page(text, in_shell=tutorial) if not matches(output.shown, output.real)]
    if stale and pytestconfig.getoption("--update-docs"):
        page.write_text(with_real_output(text, stale), encoding="utf-8")
    elif stale:
        found = [f"{page.name} shows:\n{it.shown}\n\nThe example prints:\n{it.real}\n\n" for it in stale]
        pytest.fail("".join(found) + "Run this test with --update-docs to rewrite the page.", pytrace=False)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def anchors(page):
    headings = re.findall(r"^#+ (.+)", BLOCK.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text(encoding="utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        ("a  1\nb 0.95\nc", True),
        ("...\nb 0.9...\n...", True),
        ("a 1\n...\nb 0.95\nc", True),
        ("a 1\nb 0.95", False),
        ("b 0.95\nc", False),
        ("...\nb 0.9\n...", False),
        ("...\nb 0,95\n...", False),
        ("...\nc\n...\na 1\n...", False),
        ("a...c", False),
        ("", False),
    ],
)
def test_only_an_ellipsis_matches_other_text(shown, expected):
    real = "a 1\n\nb 0.95 \nc\n"
    assert matches(shown, real) is expected
    assert matches(updated(shown, real), real)


def test_an_update_keeps_the_ellipses():
    real = "title\nnote\ntook 3 s\npassed 2\nend\nmore\n"
    assert updated("...\ntook ... s\npassed 1\nend\n...", real) == "...\ntook ... s\npassed 2\nend\n..."


def test_an_update_keeps_columns_aligned():
    real = "name    n\nlonger  2\n"
    assert updated("name  n\na     1", real) == real.rstrip()


def test_wrong_output_is_found_and_rewritten():
    page = "```python\nprint('é # 1')  # {}\nprint(\n    1 + 1\n)  # {}\n```\n\n```text\n{}\n```\n"
    wrong = page.format("e", "3", "nothing")
    outputs = run_page(wrong)
    assert [matches(output.shown, output.real) for output in outputs] == [False] * 3
    assert with_real_output(wrong, outputs) == page.format("é # 1", "2", "é # 1\n2")


@pytest.mark.parametrize(
    "before", ["", "<!-- not run: needs a key -->\n```python\nprint(1)\n```\n", "```sh\necho 1\n```\n"]
)
def test_output_that_cannot_be_checked_must_say_why(before):
    with pytest.raises(AssertionError, match="not run: WHY"):
        run_page(f"{before}```text\n1\n```\n")
    assert run_page(f"{before}<!-- not run: a diagram -->\n```text\n1\n```\n") == []
