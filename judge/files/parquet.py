"""Parquet files, in and out."""

import json
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import IO, Any

from judge.common.errors import InputError
from judge.common.text import as_text
from judge.files.cells import encodable
from judge.files.grid import refuse_repeats

_BATCH_ROWS = 1000
_BATCH_BYTES = 8_000_000


def read_parquet(file: IO[bytes], name: str) -> Iterator[dict[str, Any]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file, pre_buffer=False)
        refuse_repeats(table.schema_arrow.names, name)
        for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
            yield from batch.to_pylist()
    except pa.ArrowException as error:
        raise InputError(f"Cannot read {name} as Parquet ({error}). Export it again.") from None


def write_parquet(file: IO[bytes], columns: list[str], rows: Iterable[dict[str, Any]]) -> None:
    """A column's type is known only after its last row, so the rows wait in a temporary file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {
        frozenset({"bool"}): pa.bool_(),
        frozenset({"int"}): pa.int64(),
        frozenset({"long"}): pa.int64(),
        frozenset({"int", "long"}): pa.int64(),
        frozenset({"float"}): pa.float64(),
        frozenset({"int", "float"}): pa.float64(),
        frozenset({"texts"}): pa.list_(pa.string()),
    }
    kinds: list[set[str]] = [set() for _ in columns]
    with TemporaryFile() as spool:
        for row in rows:
            values = [encodable(row.get(column)) for column in columns]
            for seen, value in zip(kinds, values, strict=True):
                if value is not None:
                    seen.add(_kind(value))
            spool.write(json.dumps(values, default=str).encode() + b"\n")
        spool.seek(0)
        chosen = [types.get(frozenset(seen), pa.string()) for seen in kinds]
        schema = pa.schema(zip(encodable(columns), chosen, strict=True))
        with pq.ParquetWriter(file, schema) as writer:
            while batch := spool.readlines(_BATCH_BYTES):
                arrays = [
                    [v if v is None else as_text(v) for v in cells] if kind == pa.string() else list(cells)
                    for kind, cells in zip(chosen, zip(*map(json.loads, batch), strict=True), strict=True)
                ]
                writer.write_batch(pa.record_batch(arrays, schema=schema))


def _kind(value: Any) -> str:
    if type(value) is int:  # a float holds 53 bits exactly, and Parquet's whole numbers 63
        return "int" if value.bit_length() <= 53 else "long" if value.bit_length() <= 63 else "str"
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "texts"
    return type(value).__name__
