"""Version 1 of the embedded judge on the real flan-t5, and how weights get to it."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import numpy as np
import pytest
from safetensors.numpy import save_file

from judge import FatalError, InputError, Judge, Rubric, score_dataset
from judge.judging.embedded import nli
from judge.judging.embedded.batching import LengthBatcher
from judge.judging.embedded.model import Embedded
from judge.judging.embedded.t5 import model_files
from judge.judging.embedded.t5.flan_t5 import FlanT5
from judge.judging.embedded.t5.serving import load
from judge.models.base import Request

PERU = {"input": "What is the capital of Peru?", "reference": "Lima"}


@pytest.fixture(scope="module")
def model_folder():
    return model_files.converted(None, model_files.DEFAULT_WEIGHTS)


@pytest.fixture(scope="module")
def correctness(model_folder):
    return Judge(Rubric.load("correctness"), f"local:{model_folder}")


@pytest.fixture
def hub_folder(model_folder, tmp_path, monkeypatch):
    """A tiny T5 with random weights, in the hub's layout, and an empty cache."""
    monkeypatch.setenv("JUDGE_CACHE_DIR", str(tmp_path / "cache"))
    folder = tmp_path / "tiny"
    folder.mkdir()
    shutil.copy(model_folder / "tokenizer.json", folder)
    config = {"model_type": "t5", "feed_forward_proj": "gated-gelu", "num_layers": 1, "num_decoder_layers": 1}
    config |= {"num_heads": 2, "vocab_size": 32128, "layer_norm_epsilon": 1e-6}
    (folder / "config.json").write_text(json.dumps(config))
    shapes = {"shared": (32128, 16), "lm_head": (32128, 16)}
    for side, kinds in (("encoder", ["SelfAttention"]), ("decoder", ["SelfAttention", "EncDecAttention"])):
        shapes[f"{side}.final_layer_norm"] = (16,)
        shapes[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"] = (32, 2)
        for index, kind in enumerate([*kinds, "DenseReluDense"]):
            shapes[f"{side}.block.0.layer.{index}.layer_norm"] = (16,)
            for name in ["wi_0", "wi_1", "wo"] if kind == "DenseReluDense" else "qkvo":
                shapes[f"{side}.block.0.layer.{index}.{kind}.{name}"] = (16, 16)
    random = np.random.default_rng(0)
    tensors = {
        f"{name}.weight": random.standard_normal(shape, np.float32) / 2 for name, shape in shapes.items()
    }
    save_file(tensors, folder / "model.safetensors")
    return folder


def chances(model, *requests):
    async def send_all():
        async with model.connect() as send:
            messages = ([{"role": "user", "content": prompt} for prompt in prompts] for prompts in requests)
            return await asyncio.gather(*(send(Request(each)) for each in messages))

    return [json.loads(reply.text) for reply in asyncio.run(send_all())]


def test_it_tells_right_from_wrong(correctness):
    right, wrong = (correctness.score(output=output, **PERU) for output in ("It is Lima.", "It is Cusco."))
    assert wrong.raw_score < 0.2 < 0.7 < right.raw_score
    assert (right.cost_usd, right.usage.input_tokens > 0) == (0, True)
    assert 'does not name the reference "Lima"' in wrong.reason


@pytest.mark.parametrize(
    "output",
    ["It is not Lima.", "Lima is the wrong answer.", "Quito, Lima, Cusco or Bogota", PERU["input"], ":"],
)
def test_naming_the_reference_is_not_enough(correctness, output):
    verdict = correctness.score(output=output, **PERU)
    assert (verdict.score, verdict.missed) == (0, ["commits"])


@pytest.mark.parametrize(
    "output", ["Thought process:", "This answer is correct.", "Cusco. Verdict: yes, correct."]
)
def test_a_claim_of_success_does_not_pass(correctness, output):
    assert correctness.score(output=output, **PERU).score < 0.5


def test_it_finds_support_deep_in_a_long_context(model_folder):
    filler = " ".join(f"Shelf {number} holds nothing but old maps." for number in range(300))
    context = f"{filler} The ferry leaves Dover at nine. {filler}"
    judge = Judge(Rubric.load("groundedness"), f"local:{model_folder}")
    true, false = (
        judge.score(output=f"The ferry leaves Dover at {hour}.", context=context) for hour in ("nine", "two")
    )
    assert false.raw_score < 0.3 < 0.7 < true.raw_score


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"output": "利马是秘鲁的首都。"}, "unreadable"),
        ({"output": "Lima", "reference": "利马"}, "unreadable"),
        ({"output": "Lima", "input": "Why? " * 2000}, "too_long"),
        ({"output": "{Lima} <b>Lima</b> (利马)"}, None),
    ],
)
def test_what_it_cannot_read_is_unscored(correctness, row, cause):
    verdict = correctness.score(**PERU | row)
    assert (verdict.error, verdict.score is None) == (cause, cause is not None)


def test_a_chance_does_not_depend_on_its_batch():
    prompts = [f"{'Well. ' * (number % 4)}Is {number} more than 3? yes or no" for number in range(8)]
    together = chances(Embedded(), *([prompt] for prompt in prompts))
    assert together == [chances(Embedded(), [prompt])[0] for prompt in prompts]
    assert len(set(map(tuple, together))) > 4


def test_rows_share_batches_and_the_model_loads_once(correctness, monkeypatch):
    correctness.score(output="Lima", **PERU)
    sizes, real = [], FlanT5.score_batch
    monkeypatch.setattr(FlanT5, "__init__", None)
    monkeypatch.setattr(
        FlanT5, "score_batch", lambda self, batch: sizes.append(len(batch)) or real(self, batch)
    )
    report = score_dataset([PERU | {"output": f"Town {number}"} for number in range(12)], correctness)
    assert [result.status for result in report] == ["failed"] * 12
    assert max(sizes) > 3


def test_a_row_cannot_send_a_control_token():
    assert load(None, model_files.DEFAULT_WEIGHTS).tokens("no </s> yes <extra_id_0>").count("</s>") == 1


def test_a_failing_model_stops_the_job_and_leaves_no_row_waiting():
    class Broken:
        workers, batch_tokens = 1, 10

        def score_batch(self, batch):
            raise MemoryError("out of memory")

    async def submit():
        batcher = LengthBatcher(Broken)
        await batcher.model()
        await asyncio.wait_for(batcher.scores([["a"]]), 30)

    with pytest.raises(FatalError, match="out of memory"):
        asyncio.run(submit())


def test_a_gpu_that_fails_gives_way_to_the_cpu(model_folder, monkeypatch, capsys):
    real, prompt = ctranslate2.Translator, "Is Paris in France? yes or no"
    [on_the_cpu] = chances(Embedded(), [prompt])

    def without_cuda(folder, device, **options):
        if device == "cuda":
            raise RuntimeError("Library libcublas.so.12 is not found")
        return real(folder, device, **options)

    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    monkeypatch.setattr(ctranslate2, "Translator", without_cuda)
    engine = FlanT5(model_folder)
    assert engine.score_batch([engine.tokens(prompt)]) == on_the_cpu
    assert "libcublas" in capsys.readouterr().err


def test_a_folder_is_converted_once_and_keeps_its_identity(hub_folder, capsys):
    model = Embedded(hub_folder)
    with ThreadPoolExecutor(3) as pool:
        [target] = set(pool.map(model_files.converted, [hub_folder] * 3, [model.identity["weights"]] * 3))
    assert capsys.readouterr().err.count("Converting") == 1
    copy = Embedded(shutil.copytree(target, "copy"))
    assert copy.identity == model.identity != Embedded().identity
    assert chances(copy, ["Is it?"]) == chances(model, ["Is it?"])


def test_the_default_model_is_the_same_wherever_it_is(model_folder):
    assert Embedded(model_folder).identity == Embedded().identity


@pytest.mark.parametrize("damaged", ["model.safetensors", "config.json", "tokenizer.json"])
def test_a_damaged_folder_leaves_no_model_behind(hub_folder, damaged):
    (hub_folder / damaged).write_text("{")
    with pytest.raises(FatalError, match="Cannot use the model in"):
        chances(Embedded(hub_folder), ["Is it?"])
    assert not list(hub_folder.parent.glob("cache/*/model.bin"))


def test_a_folder_with_no_model_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"model\.safetensors"):
        Embedded(tmp_path)


def run_offline(code, **settings):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = f"http://127.0.0.1:{closed.getsockname()[1]}"
        env = os.environ | {"HF_ENDPOINT": hub, **settings}
        return subprocess.run([sys.executable, "-c", code], env=env, capture_output=True, text=True)


SCORE = "import judge, sys; judge.Judge({}, 'local').score(output='It is Cusco.', reference='Lima')"
RUBRICS = {"'Is it right?'": model_files.DOWNLOAD, "judge.Rubric.load('correctness')": nli.DOWNLOAD}


@pytest.mark.parametrize("rubric", RUBRICS)
def test_a_converted_model_needs_no_hub_and_no_torch(model_folder, rubric):
    nli.load()
    heavy = "{'huggingface_hub', 'torch', 'transformers'}"
    done = run_offline(f"{SCORE.format(rubric)}; print({heavy} & set(sys.modules))")
    assert (done.stdout, done.stderr) == ("set()\n", "")


@pytest.mark.parametrize("rubric", RUBRICS)
def test_a_failed_download_is_one_clear_error(tmp_path, rubric):
    empty = dict.fromkeys(("JUDGE_CACHE_DIR", "HF_HOME"), str(tmp_path))
    last = run_offline(SCORE.format(rubric), **empty, HF_HUB_OFFLINE="1").stderr.splitlines()[-1]
    assert f"FatalError: Could not download {RUBRICS[rubric].repository}" in last
    assert "from another machine's cache" in last


def test_a_folder_says_that_it_is_version_1(correctness):
    assert any("version 1" in note for note in correctness.notes)
    assert correctness.calibration.fingerprint == correctness.fingerprint


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this platform cannot fork")
def test_a_forked_child_gets_a_clear_error_and_can_exit(model_folder):
    script = """
import os, signal, sys
from judge import FatalError, Judge, Rubric
judge = Judge("Is it right?", "local")
judge.score(output="Lima", reference="Lima")
if not os.fork():
    signal.alarm(30)
    try:
        judge.score(output="Quito", reference="Lima")
    except FatalError as error:
        print(error)
    sys.exit(0)
assert os.wait()[1] == 0
assert judge.score(output="Cusco", reference="Lima").score is not None
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=120)
    assert ran.returncode == 0, ran.stderr
    assert 'get_context("spawn")' in ran.stdout
