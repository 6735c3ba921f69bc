"""`judge review` on loopback: in a thread with any judge, or as a process of its own."""

import html
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from threading import Thread
from urllib.parse import parse_qs, urlsplit

import httpx

from judge import Judge, ScriptedModel
from judge.files.read import read_table
from judge.reports.report import Report
from judge.review.background import BackgroundJobs
from judge.review.labelling import Labelling
from judge.review.server import Server
from judge.review.source import ReviewedRows
from judge.review.start import find_start
from judge.review.verdicts import Verdicts
from judge.store.database import DEFAULT_PATH, Store
from support import answer_in, scored

STORE = str(DEFAULT_PATH)
KINDS = ("right", "right", "evasive", "wrong")


def answers(count, start=0, labelled=False):
    """Half are right. The starting rubric of `lenient_judge` also passes the evasive ones."""
    rows = [
        {"id": f"row-{n}", "input": f"Question {n}?", "output": f"{KINDS[n % 4]} answer {n}"}
        for n in range(start, start + count)
    ]
    return [row | {"label": truth(row["output"])} for row in rows] if labelled else rows


def truth(text):
    return "pass" if "right answer" in text else "fail"


def lenient_reply(messages):
    kind, strict = answer_in(messages).split()[0], "evasions" in str(messages)
    return scored({"right": 0.95, "evasive": 0 if strict else 0.95}.get(kind, 0), f"REASON: it is {kind}")


def lenient_judge():
    return Judge("Is it helpful?", ScriptedModel(lambda call: lenient_reply(call.messages)))


def wait_for(page, selector, text):
    page.locator(selector).filter(has_text=text).first.wait_for()


def row_up(page):
    """The id of the row that is up, once it takes a label."""
    page.locator("[data-value=pass]:not([aria-disabled])").wait_for()
    return page.inner_text("#row .name")


def press(page, key, then):
    """Presses a key on the row that is up, and waits for the next view of the queue, which has this text."""
    row_up(page)
    card = page.query_selector("#row")
    page.keyboard.press(key)
    page.wait_for_function("card => !card.isConnected", arg=card)
    wait_for(page, "main", then)


def go(page, view):
    page.get_by_role("navigation").get_by_role("link", name=view, exact=True).click()
    page.locator("nav [aria-current]").filter(has_text=view).wait_for()
    page.wait_for_load_state()


def run(page, then):
    page.get_by_role("button", name="Run", exact=True).click()
    wait_for(page, "#status h1", then)
    page.locator("[data-act=run]:enabled").wait_for()


def download(page, link, path):
    with page.expect_download() as started:
        link.click()
    started.value.save_as(path)
    return path


def expect_refusals(page):
    """Chromium logs each refused request as an error."""
    page.problems[:] = [it for it in page.problems if "status of 40" not in it]


class Client(httpx.Client):
    """Does what the page's script does."""

    def __init__(self, link):
        self.link, address = link, urlsplit(link)
        self.token = parse_qs(address.query)["token"][0]
        super().__init__(base_url=f"http://{address.netloc}", trust_env=False, timeout=60)

    def ask(self, path, body=None, status=200, **query):
        method = "GET" if body is None else "POST"
        reply = self.request(method, f"/{path}", json=body, params={"token": self.token, **query})
        assert reply.status_code == status, reply.text
        return html.unescape(reply.text)

    def up(self, view="random"):
        """The id of the row that is up, or None."""
        found = re.search(r'Row <b class="name">(.*?)</b>', self.ask("turn", view=view))
        return found and found[1]

    def label(self, label=None, view="random", note=""):
        """Labels the row that is up, truly unless told otherwise. Returns the label's number."""
        card = self.ask("turn", view=view).partition("<aside")[0]
        key, queue = re.search(r'data-row="(\w+)" data-queue="(\w+)"', card).groups()
        given = {"key": key, "queue": queue, "view": view, "label": label or truth(card), "note": note}
        return int(re.search(r'data-act="undo" data-value="(\d+)"', self.ask("label", given))[1])

    def job(self, path, **body):
        """Starts one, waits for its end, and returns its error."""
        self.ask(path, body)
        while (progress := self.get("/progress", params={"token": self.token}).json())["running"]:
            time.sleep(0.02)
        return progress["error"]


@contextmanager
def serving(source, judge=None, rater="ana", seed=0, model="local", writer=None, **options):
    """With no judge, the rubric starts from the baseline on `model`."""
    judges = [judge] if judge else []
    rows = ReviewedRows(source if isinstance(source, Report) else read_table(source), STORE, {}, None)
    desk = Labelling(rows, Verdicts.latest(rows, judges, None), Store(STORE), rater, seed)
    start = find_start(judges, None, lambda rubric, _: Judge(rubric, model), writer, has_server=False)
    server = Server(desk, BackgroundJobs(desk, judges, {"store": STORE, **options}), start, 0)
    thread = Thread(target=server.run)
    thread.start()
    try:
        with Client(server.link) as client:
            yield client
    finally:
        server.stop()
        thread.join()


@contextmanager
def process(*arguments):
    command = [sys.executable, "-m", "judge", "review", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            link = child.stdout.readline().strip()
            assert link, child.stderr.read()
            with Client(link) as client:
                client.child = child
                yield client
        finally:
            child.kill()
