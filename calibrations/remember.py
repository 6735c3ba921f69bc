"""Keeps the entailment model's output for each pair on disk, so that fitting again reads no pair twice."""

import asyncio
import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import Lock

import numpy as np

from judge.common.digest import digest
from judge.common.shipped import cache_folder
from judge.judging.embedded import embeddings, nli
from judge.judging.embedded.embeddings.minilm import MiniLM
from judge.models.base import Reply


def log_odds(model, pairs):
    with ThreadPoolExecutor(model.workers) as pool:
        return list(pool.map(lambda pair: model.score_batch([model.tokens(*pair)])[0], pairs))


def _remembered(pairs):
    keys = [digest([nli.WEIGHTS, nli.GRAPH, *pair], 32) for pair in pairs]
    with closing(sqlite3.connect(cache_folder() / "pairs.db", timeout=120, isolation_level=None)) as db:
        db.execute("pragma journal_mode = wal")
        db.execute("create table if not exists pairs (key text primary key, log_odds real)")
        rows = (db.execute("select * from pairs where key = ?", [key]).fetchone() for key in keys)
        known = dict(row for row in rows if row)
        new = {key: pair for key, pair in zip(keys, pairs, strict=True) if key not in known}
        read = dict(zip(new, log_odds(nli.load(), new.values()) if new else [], strict=True))
        db.executemany("insert or ignore into pairs values (?, ?)", read.items())
    return [read[key] if key in read else known[key] for key in keys]


def remember_pairs():
    """From here on, every judge in this process uses the file."""

    async def answer(request, batcher):
        return Reply(json.dumps(await entails(nli.pairs_of(request))))

    nli.answer = answer


def remember_vectors():
    """The same for the embedding model."""
    embed, lock = MiniLM.embed, Lock()
    db = sqlite3.connect(
        cache_folder() / f"{embeddings.WEIGHTS}.db", 120, isolation_level=None, check_same_thread=False
    )
    db.executescript("pragma journal_mode = wal; pragma synchronous = off")
    db.execute("create table if not exists vectors (text text primary key, vector blob)")

    def vector_of(model, text):
        with lock:
            if known := db.execute("select vector from vectors where text = ?", [text]).fetchone():
                return np.frombuffer(known[0], np.float32)
            [vector] = embed(model, [text])
            db.execute("insert or ignore into vectors values (?, ?)", [text, vector.tobytes()])
            return vector

    MiniLM.embed = lambda model, texts: np.array([vector_of(model, text) for text in texts])


async def entails(pairs):
    """What a scorer is given, for calling one without a Judge."""
    return await asyncio.to_thread(_remembered, pairs)
