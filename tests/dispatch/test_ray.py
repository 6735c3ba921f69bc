"""The Ray engine, on two nodes on loopback. They share one cluster, as its start is the slow part."""

import asyncio
import os
import socket
import tempfile
import time
from collections import Counter
from contextlib import AsyncExitStack, contextmanager, suppress
from pathlib import Path
from unittest import mock

import pytest
from support import answer_in, cli, echo_judge, read_csv, scored, write_jsonl
from support.fake_provider import error

from judge import Cascade, Case, Judge, Panel, Rubric, evaluate, score_dataset
from judge.common.errors import FatalError, InputError
from judge.dispatch.ray.cluster import SETTINGS, without_cloud_lookup
from judge.dispatch.ray.engine import RayEngine, concurrency_on_ray
from judge.models.base import CallFailed, Price, Request
from judge.models.choose import choose_model
from judge.store.database import Store

with mock.patch.dict(os.environ, SETTINGS):
    ray = pytest.importorskip("ray", reason="the `ray` extra is not installed")

import psutil
from ray.cluster_utils import Cluster

from judge.dispatch.ray import pool as ray_pool

HELLO = Request([{"role": "user", "content": "Hello"}])


@pytest.fixture(scope="module", autouse=True)
def ray_folder():
    """Ray's files and token stay out of the user's own. The path is short, as sockets go in it."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", folder)
        patch.setenv("RAY_AUTH_TOKEN", "only-for-these-tests")
        patch.delenv("RAY_ADDRESS", raising=False)
        yield Path(folder)


def add_node(cluster, name):
    """A node's own key is used when the driver has none, so the provider sees which node called."""
    home = without_cloud_lookup(Path(os.environ["RAY_TMPDIR"]))
    with mock.patch.dict(os.environ, SETTINGS | home):
        return cluster.add_node(include_dashboard=False, no_monitor=True, env_vars={"OPENAI_API_KEY": name})


@contextmanager
def joined_by_the_user(cluster):
    with mock.patch.dict(os.environ, SETTINGS):
        ray.init(cluster.address)
    try:
        yield
    finally:
        ray.shutdown()


@pytest.fixture(scope="module")
def cluster():
    nodes = Cluster(shutdown_at_exit=False)
    try:
        add_node(nodes, "first")
        add_node(nodes, "second")
        yield nodes
    finally:
        ray.shutdown()
        nodes.shutdown()


@pytest.fixture
def on_ray(cluster):
    return {"engine": "ray", "ray_address": cluster.address}


@pytest.fixture
def echo(provider):
    """A hosted judge that gives each answer the score that it spells."""
    provider.decide = lambda body: scored(float(answer_in(body["messages"])))
    return Judge("Score it.", "openai/fake", api_base=provider.url, price=Price(1, 2))


def rows(count):
    return [{"input": "Pick a number.", "output": str(n / 1000)} for n in range(count)]


def scores(report):
    return [result.verdict.score for result in report]


def callers(provider):
    return Counter(it.headers["Authorization"].removeprefix("Bearer ") for it in provider.requests)


def workers():
    found = []
    for process in psutil.Process().children(recursive=True):
        try:
            found += [process] if "ray::NodeWorker" in "".join(process.cmdline()) else []
        except psutil.Error:
            continue
    return found


@contextmanager
def at_call(provider, number, act):
    """Does something while the provider holds a call, so that at least that one is in flight."""
    decide = provider.decide

    async def interrupted(body):
        await asyncio.to_thread(act)
        return "hung"

    provider.decide = lambda body: interrupted(body) if provider.count == number else decide(body)
    yield
    provider.decide = decide


def test_a_cascade_sends_its_models_calls_to_the_nodes_and_keeps_its_function(on_ray, provider, echo):
    cascade = Cascade([lambda output: float(output) < 0.002 or None, Panel([echo, echo])])
    report = score_dataset(rows(4), cascade, **on_ray)
    assert scores(report) == [1, 1, 0.002, 0.003]
    assert (provider.count, callers(provider).keys() <= {"first", "second"}) == (4, True)


def test_the_output_and_the_cache_are_the_local_engines(cluster, provider, echo, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", cluster.address)
    command = ["score", write_jsonl("rows.jsonl", rows(40)), "--rubric-text", "Score it."]
    command += ["--model", "openai/fake", "--api-base", provider.url, "--price", "1,2"]
    assert cli(*command, "--out", "ray.csv", "--engine", "ray").exit_code == 0
    assert set(callers(provider)) == {"first", "second"}
    assert not ray.is_initialized()

    cli(*command, "--out", "resumed.csv")
    assert provider.count == 40
    cli(*command, "--out", "local.csv", "--store", "other.db")
    assert Path("ray.csv").read_bytes() == Path("local.csv").read_bytes() == Path("resumed.csv").read_bytes()
    assert [float(row["judge_score"]) for row in read_csv("ray.csv")] == [n / 1000 for n in range(40)]


def test_the_embedded_model_runs_on_both_nodes_in_groups(cluster, monkeypatch):
    groups = []
    carry_out = ray_pool._Remote._send_group

    async def watched(worker, group):
        groups.append((worker, group))
        await carry_out(worker, group)

    monkeypatch.setattr(ray_pool._Remote, "_send_group", watched)
    capitals = {"France": "Paris", "Italy": "Rome", "Spain": "Madrid", "Japan": "Tokyo"}
    answers = [
        {"input": f"What is the capital of {country}?", "output": city, "reference": capitals[country]}
        for country in capitals
        for city in capitals.values()
    ]
    answers.append({"input": "首都はどこですか", "output": "東京です", "reference": "東京"})
    command = ["score", write_jsonl("rows.jsonl", answers), "--rubric", "correctness"]
    cli(*command, "--out", "local.csv", "--store", "other.db")
    with joined_by_the_user(cluster):  # so that the pool is in this process, where it can be watched
        cli(*command, "--out", "ray.csv", "--engine", "ray")
    assert read_csv("ray.csv") == read_csv("local.csv")
    assert {row["judge_result"] for row in read_csv("ray.csv")} == {"passed", "failed", "unscored"}
    assert len({worker for worker, _ in groups}) == 2
    assert max(len(group) for _, group in groups) > 1


def test_litellm_gets_the_drivers_key_and_nothing_keeps_it(on_ray, provider, ray_folder, monkeypatch):
    key = "sk-ant-of-the-driver"
    monkeypatch.setenv("ANTHROPIC_API_KEY", key)
    judge = Judge("Score it.", "anthropic/claude-haiku-4-5", api_base=provider.root)
    case = Case(name="greeting", input="Hello")
    assert evaluate(lambda _: "Hi", [case], judge=judge, store="kept.db", **on_ray)[0].passed
    assert [it.headers["x-api-key"] for it in provider.requests] == [key]
    files = [path for folder in (ray_folder, Path.cwd()) for path in folder.rglob("*") if path.is_file()]
    assert len(files) > 10
    assert [path for path in files if key.encode() in path.read_bytes()] == []


def test_the_rate_and_the_cap_hold_across_nodes(on_ray, provider, echo):
    decide, times = provider.decide, []
    provider.decide = lambda body: times.append(time.monotonic()) or decide(body)
    report = score_dataset(rows(60), echo, max_cost_usd=0.008, rpm=1200, **on_ray)
    assert 10 < provider.count < 60
    assert provider.count * 140e-6 == pytest.approx(report.summary.spent_usd)
    assert report.summary.spent_usd <= 0.008
    assert report.summary.unscored == 60 - provider.count
    # The first few may arrive late, and so together.
    assert times[-1] - times[0] >= (provider.count - 1) / 20 / 2
    assert set(callers(provider)) == {"first", "second"}


def test_errors_keep_their_kind_and_a_timeout_cancels_the_call(on_ray, provider):
    model = choose_model("openai/fake", api_base=provider.url, api_key="given-as-argument")
    hung_up = []

    async def hang(body):
        try:
            await asyncio.sleep(3600)
        finally:
            hung_up.append(True)

    async def outcomes(send):
        found = []
        for answer in ("429", "dropped", "too_long", "401", error(400, "given-as-argument?"), "cut_off"):
            provider.queue.append(answer)
            try:
                found.append(await send(HELLO))
            except (CallFailed, FatalError) as failure:
                found.append((type(failure), str(failure), vars(failure)))
        return found

    async def check():
        async with model.connect() as send, AsyncExitStack() as clients:
            pool = await RayEngine(on_ray["ray_address"]).connect(model, clients)
            assert await outcomes(pool.send) == await outcomes(send)
            provider.decide = hang
            call = asyncio.create_task(pool.send(HELLO))
            async with asyncio.timeout(30):
                while provider.count < 13:
                    await asyncio.sleep(0.05)
                call.cancel()
                while not hung_up:
                    await asyncio.sleep(0.05)

    asyncio.run(check())
    assert callers(provider) == {"given-as-argument": 13}


def test_killed_workers_are_replaced_and_their_calls_stay_charged(on_ray, provider, echo):
    with at_call(provider, 20, lambda: [worker.kill() for worker in workers()]):
        report = score_dataset(rows(100), echo, concurrency=4, rpm=3000, **on_ray)
    assert scores(report) == [n / 1000 for n in range(100)]
    assert 100 < provider.count <= 104
    assert report.summary.spent_usd > provider.count * 140e-6


def test_the_job_goes_on_without_a_node_that_dies(cluster, on_ray, provider, echo):
    node = add_node(cluster, "doomed")
    decide = provider.decide

    async def die():
        await asyncio.to_thread(cluster.remove_node, node, allow_graceful=False)
        return "hung"

    def answer(body):
        fifth = (
            callers(provider)["doomed"] == 5 and "doomed" in provider.requests[-1].headers["Authorization"]
        )
        return die() if fifth else decide(body)

    provider.decide = answer
    report = score_dataset(rows(60), echo, concurrency=6, **on_ray)
    assert node not in cluster.worker_nodes
    assert scores(report) == [n / 1000 for n in range(60)]
    assert 60 < provider.count <= 66


def test_a_node_with_another_version_stops_the_job_and_the_users_ray_stays(cluster, provider, echo):
    # Workers look first in the driver's folder, so this is what they find installed.
    Path("calibrated_judge-0.0.1.dist-info").mkdir()
    Path("calibrated_judge-0.0.1.dist-info/METADATA").write_text("Name: calibrated-judge\nVersion: 0.0.1\n")
    with joined_by_the_user(cluster):
        with pytest.raises(FatalError, match=r"version of calibrated-judge is 0\.0\.1.*on every node"):
            score_dataset(rows(3), echo, engine="ray")
        assert ray.is_initialized()
    assert provider.count == 0


@pytest.fixture
def proxy(monkeypatch):
    """A listener that gets every HTTP request which is not for this machine, so that none leaves it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{listener.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
        yield listener


def test_a_local_ray_stays_on_loopback_and_ends_with_the_job(provider, echo, proxy):
    before, started, addresses = set(psutil.Process().children()), set(), set()
    environment = dict(os.environ)

    def look():
        (driver,) = set(psutil.Process().children()) - before
        started.update([driver, *driver.children(recursive=True)])
        for process in started:
            with suppress(psutil.NoSuchProcess):
                for it in process.net_connections():
                    addresses.update(end.ip.removeprefix("::ffff:") for end in (it.laddr, it.raddr) if end)
        return scored(1)

    provider.decide = lambda body: look()
    assert scores(score_dataset(rows(1), echo, engine="ray")) == [1]
    assert len(started) > 3
    assert {"127.0.0.1"} <= addresses <= {"127.0.0.1", "::1"}
    with pytest.raises(BlockingIOError):
        proxy.accept()
    assert not ray.is_initialized()
    assert psutil.wait_procs(started, timeout=20)[1] == []
    assert dict(os.environ) == environment


def kill_the_driver():
    (driver,) = [it for it in psutil.Process().children() if "judge.dispatch.ray.driver" in it.cmdline()]
    driver.kill()


def test_a_lost_connection_to_ray_stops_the_job_and_keeps_what_was_paid_for(on_ray, provider, echo):
    with at_call(provider, 5, kill_the_driver), pytest.raises(FatalError, match="connection to Ray ended"):
        score_dataset(rows(10), echo, concurrency=1, store="kept.db", **on_ray)
    assert scores(score_dataset(rows(10), echo, store="kept.db")) == [n / 1000 for n in range(10)]
    assert provider.count == 11


def test_a_call_in_flight_when_the_connection_is_lost_stays_charged(on_ray, provider, echo):
    with at_call(provider, 1, kill_the_driver), pytest.raises(FatalError, match="connection to Ray ended"):
        score_dataset(rows(1), echo, store="kept.db", max_cost_usd=1, **on_ray)
    assert Store("kept.db").first("SELECT usd FROM spend")[0] > 1e-4
    assert provider.count == 1


def test_a_cluster_that_is_not_there_is_one_clear_error(echo):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{unused.getsockname()[1]}"
        for address, words in [(closed, "Check the address"), (f"ray://{closed}", "HOST:PORT")]:
            with pytest.raises(FatalError, match=f"Could not join the Ray cluster at {address}.*{words}"):
                score_dataset(rows(3), echo, engine="ray", ray_address=address)
        with pytest.raises(InputError, match="--engine ray"):
            score_dataset(rows(3), echo, ray_address=closed)


def test_a_missing_extra_names_the_install(echo, monkeypatch):
    monkeypatch.setattr("judge.dispatch.ray.engine.find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"calibrated-judge\[ray\]"):
        score_dataset(rows(1), echo, engine="ray")


def test_a_scripted_model_stays_on_the_driver(monkeypatch):
    monkeypatch.delattr(ray, "init")
    assert scores(score_dataset(rows(3), echo_judge(), engine="ray")) == [0, 0.001, 0.002]


def test_only_the_embedded_models_concurrency_grows_with_the_cluster():
    embedded, hosted = Judge(Rubric.load("correctness"), "local").model, choose_model("openai/gpt-5-nano")
    assert concurrency_on_ray(embedded, 3) == 3 * embedded.concurrency
    assert concurrency_on_ray(hosted, 3) == hosted.concurrency
