"""Which flan-t5 weights are used, and how they get into the cache folder."""

import sys
from functools import partial
from hashlib import sha256
from pathlib import Path

from judge.common.errors import FatalError, InputError
from judge.judging.embedded.downloads import Download, prepared

HUB_FILES = ("config.json", "tokenizer.json", "model.safetensors")
DOWNLOAD = Download(
    repository="google/flan-t5-base",
    revision="7bcac572ce56db69c1ea7c8af255c5d7c9672fc2",
    files=HUB_FILES,
    sha256="1dfb70afdcedceb9",
    megabytes=990,
)
DEFAULT_WEIGHTS = "04513946e7474ab7"
"""`weights_name` of that revision."""

CONVERTED_FILES = ("config.json", "tokenizer.json", "model.bin")
# Holds the name of the weights that a folder was converted from, so that a copy keeps its identity.
ORIGIN_FILE = "origin.txt"
FORMAT = 1


def weights_name(folder: Path) -> str:
    """A name for the weights in a folder. It hashes 256 evenly spread samples, since the file is 1 GB."""
    if _holds(folder, (*CONVERTED_FILES, ORIGIN_FILE)):
        return (folder / ORIGIN_FILE).read_text(encoding="utf-8").strip()
    files = next((files for files in (CONVERTED_FILES, HUB_FILES) if _holds(folder, files)), None)
    if files is None:
        raise InputError(
            f"{folder} is not a model folder. It needs config.json, tokenizer.json, and either "
            f"model.safetensors (as in {DOWNLOAD.repository}) or model.bin (converted for CTranslate2)."
        )
    path = folder / files[-1]
    size = path.stat().st_size
    samples = sha256(str(size).encode())
    with path.open("rb") as file:
        for index in range(256):
            file.seek(size * index // 256)
            samples.update(file.read(1024))
    return samples.hexdigest()[:16]


def converted(folder: Path | None, name: str) -> Path:
    """The folder to load, made on first use from `folder`, or from the hub when that is None."""
    if folder and _holds(folder, CONVERTED_FILES):
        return folder
    return prepared(f"model-{name}-v{FORMAT}", DOWNLOAD, partial(_convert, name), folder)


def _holds(folder: Path, files: tuple[str, ...]) -> bool:
    return all((folder / name).is_file() for name in files)


def _convert(name: str, source: Path, target: Path) -> None:
    from judge.judging.embedded.t5.convert import convert

    print("Converting the model. This happens once.", file=sys.stderr)
    try:
        convert(source, target)
    except OSError:
        raise
    except Exception as error:  # tokenizers raises a bare Exception for a damaged file.
        again = f"Fetch {DOWNLOAD.repository} again."
        raise FatalError(f"Cannot use the model in {source}: {error}. {again}") from error
    (target / ORIGIN_FILE).write_text(name, encoding="utf-8")
