"""The loaded model: from a prompt to the probability that its answer starts with "yes"."""

import sys
from pathlib import Path

import ctranslate2
import numpy as np
from tokenizers import Tokenizer

from judge.judging.embedded.runtime import count_workers, loading

UNKNOWN = "<unk>"
END = "</s>"
MAX_WORKERS, MAX_THREADS = 8, 4
# Larger batches no longer fit a core's cache, and are slower.
CPU_BATCH_TOKENS = 768
GPU_BATCH_TOKENS = 16_384


class FlanT5:
    """Safe to call from `workers` threads at once, which share one copy of the weights."""

    def __init__(self, folder: Path) -> None:
        with loading(folder):
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
            self._tokenizer.no_truncation()
            self._tokenizer.no_padding()
            self._special = set(self._tokenizer.get_added_tokens_decoder())
            self._unknown = self._tokenizer.token_to_id(UNKNOWN)
            self._yes, self._no = (
                np.array([self._tokenizer.token_to_id(f"▁{form}") for form in (word, word.title())])
                for word in ("yes", "no")
            )
            on_gpu = ctranslate2.get_cuda_device_count() > 0 and self._start_gpu(folder)
            if not on_gpu:
                self._start_cpu(folder)
        self.batch_tokens = GPU_BATCH_TOKENS if on_gpu else CPU_BATCH_TOKENS

    def _start_gpu(self, folder: Path) -> bool:
        try:
            self._start(folder, "cuda", workers=2, threads=1)
        except (RuntimeError, ValueError) as error:
            print(f"The embedded judge runs on the CPU, as the GPU failed: {error}", file=sys.stderr)
            return False
        return True

    def _start_cpu(self, folder: Path) -> None:
        # One batch on each core is quicker than every core on one batch.
        cores = count_workers(MAX_WORKERS * MAX_THREADS)
        workers = min(cores, MAX_WORKERS)
        self._start(folder, "cpu", workers=workers, threads=cores // workers)

    def _start(self, folder: Path, device: str, workers: int, threads: int) -> None:
        self.workers = workers
        self._model = ctranslate2.Translator(
            str(folder), device, inter_threads=workers, intra_threads=threads
        )
        # CUDA's libraries are only looked for at the first product.
        self.score_batch([self.tokens("Ready?")])

    def tokens(self, prompt: str) -> list[str]:
        """A row that spells a control token, such as </s>, does not get to send one."""
        encoded = self._tokenizer.encode(prompt, add_special_tokens=False)
        pairs = zip(encoded.ids, encoded.tokens, strict=True)
        return [UNKNOWN if number in self._special else token for number, token in pairs] + [END]

    def unknown_share(self, text: str) -> float:
        """Of the characters other than spaces and ASCII symbols, the share that has no token."""
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        spans = zip(encoded.ids, encoded.offsets, strict=True)
        lost = {at for number, span in spans if number == self._unknown for at in range(*span)}
        counted = [
            at for at, char in enumerate(text) if char.isalnum() or not (char.isascii() or char.isspace())
        ]
        return len(lost.intersection(counted)) / max(len(counted), 1)

    def score_batch(self, batch: list[list[str]]) -> list[float]:
        """Each prompt's chance of "yes"."""
        results = self._model.translate_batch(
            batch, beam_size=1, max_input_length=0, max_decoding_length=1, return_logits_vocab=True
        )
        chances = []
        for result in results:
            step = result.logits[0][0]
            logits = np.asarray(step if step.device == "cpu" else step.to_device(ctranslate2.Device.cpu))
            yes, no = (
                np.logaddexp.reduce(logits.ravel()[word].astype(float)) for word in (self._yes, self._no)
            )
            chances.append(round(float(np.exp(yes - np.logaddexp(yes, no))), 4))
        return chances
