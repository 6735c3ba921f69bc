"""Runs the examples of a Markdown page, and collects the output that the page shows for them.

- A block that starts with `# file: NAME` is written to that file.
- A `python` block is run. A comment at the end of a `print(...)` is what that call prints.
- The `judge` commands of an `sh` block are run. Each must exit with 0, or as its `# exit N` comment says.
- A `text` block, or one with no language, is the stdout of the Python block or the last command before it.
- `<!-- not run: WHY -->` on the line above a block leaves it out.
"""

import ast
import io
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path
from typing import NamedTuple

from support import cli
from support.shown_output import updated

BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w*)\n((?:.*\n)*?)```$", re.MULTILINE)
TERMINAL = {"COLUMNS": "110", "NO_COLOR": "1", "PYTHONUTF8": "1"}


class Output(NamedTuple):
    start: int
    """Where the shown text starts in the page."""
    shown: str
    real: str


def run_command(line, in_shell):
    """Returns the exit code, stdout and stderr.

    Running in this process saves starting Python and loading the models again for each command.
    """
    if in_shell or ">" in line:
        env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
        done = subprocess.run(line, shell=True, capture_output=True, encoding="utf-8", env=env)
        return done.returncode, done.stdout, done.stderr
    result = cli(*shlex.split(line, comments=True)[1:])
    return result.exit_code, result.stdout, result.stderr


def run_commands(block, in_shell):
    """Returns the stdout of the last command, or None if that one was not run."""
    stdout = None
    for line in block.replace("\\\n", " ").splitlines():
        line, stdout = line.replace("./dev judge ", "judge "), None
        if line.startswith("judge "):
            code, stdout, stderr = run_command(line, in_shell)
            expected = re.search(r"# exit (\d+)", line)
            assert code == (int(expected[1]) if expected else 0), f"{line}\n{stdout}{stderr}"
    return stdout


def run_python(block, start, namespace):
    """Returns the block's stdout, and an Output for each print call that has a comment."""
    by_line = defaultdict(io.StringIO)

    def recording_print(*values, **options):
        print(*values, **options)
        print(*values, **options | {"file": by_line[sys._getframe(1).f_lineno]})

    with redirect_stdout(io.StringIO()) as stdout:
        namespace["print"] = recording_print
        exec(compile(block, "<example>", "exec"), namespace)

    lines, comments = block.splitlines(keepends=True), []
    for node in ast.walk(ast.parse(block)):
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "print":
            rest = lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode()
            if comment := re.fullmatch(r" +# (.*)\n", rest):
                line_end = start + len("".join(lines[: node.end_lineno])) - 1
                real = " ".join(by_line[node.lineno].getvalue().split())
                comments.append(Output(line_end - len(comment[1]), comment[1], real))
    return stdout.getvalue(), comments


def run_page(text, in_shell=False):
    """Runs the page in the working folder, and returns an Output for everything that it shows."""
    namespace, outputs, stdout = {"__name__": "example"}, [], None
    for found in BLOCK.finditer(text):
        skipped, language, block = found.groups()
        before, stdout = stdout, None
        if skipped:
            continue
        if named := re.match(r"# file: (.+)\n", block):
            Path(named[1]).parent.mkdir(exist_ok=True)
            Path(named[1]).write_text(block[named.end() :], encoding="utf-8")
        elif language == "python":
            stdout, comments = run_python(block, found.start(3), namespace)
            outputs += comments
        elif language == "sh":
            stdout = run_commands(block, in_shell)
        elif language in ("text", "console", ""):
            assert before is not None, (
                f"No example is run before this block. Add <!-- not run: WHY --> above it.\n{block}"
            )
            outputs.append(Output(found.start(3), block.removesuffix("\n"), before))
    return outputs


def with_real_output(text, outputs):
    for start, shown, real in sorted(outputs, reverse=True):
        text = text[:start] + updated(shown, real) + text[start + len(shown) :]
    return text
