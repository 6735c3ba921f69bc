"""Public labelled data, downloaded once and read as rows."""

import csv
import json
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from judge.common.errors import FatalError
from judge.common.shipped import cache_folder, shipped
from judge.core.spec import Spec
from judge.files.formats import Rows
from judge.loading.handwritten import parse_yaml, read_text

HOST = "https://raw.githubusercontent.com"
Loaded = Iterator[dict[str, Any]]


class KnownDataset(Spec):
    name: str
    task: str
    rows: int
    rubric: str
    """The built-in rubric that asks what its labels answer."""
    repository: str
    commit: str
    files: dict[str, str]
    licence: str
    credit: str

    @property
    def origin(self) -> str:
        return f"https://github.com/{self.repository}/tree/{self.commit}"

    @property
    def folder(self) -> Path:
        return cache_folder() / "datasets" / f"{self.name}-{self.commit[:12]}"

    @property
    def downloaded(self) -> bool:
        return all((self.folder / Path(path).name).is_file() for path in self.files)

    def read(self) -> Rows:
        rows = _LOADERS[self.name](*map(self._fetch, self.files))
        return ((f"row {number}", row) for number, row in enumerate(rows, 1))

    def _fetch(self, path: str) -> Path:
        """Its checksum is checked at every use, and a damaged copy is fetched again."""
        import pooch

        host = (os.environ.get("JUDGE_DATASETS_URL") or HOST).rstrip("/")
        url, target = f"{host}/{self.repository}/{self.commit}/{path}", self.folder / Path(path).name

        def download(*arguments: Any) -> None:
            print(f"Downloading {url}. This happens once.", file=sys.stderr)
            pooch.HTTPDownloader()(*arguments)

        pooch.get_logger().setLevel("WARNING")
        try:
            pooch.retrieve(url, f"sha256:{self.files[path]}", target.name, target.parent, downloader=download)
        except OSError as error:  # The errors of requests are among these.
            problem = str(error).rstrip(".")
        except ValueError:
            problem = "the file that came does not have the catalogue's checksum, and was thrown away"
        else:
            return target
        raise FatalError(
            f"Could not download the dataset {self.name} from {url}: {problem}. Check the network and the "
            f"disk, set JUDGE_DATASETS_URL to a mirror, or save that file as {target}."
        )


@cache
def catalogue() -> dict[str, KnownDataset]:
    path = shipped("datasets", ".yaml")["catalogue"]
    return {
        name: KnownDataset(name=name, **it) for name, it in parse_yaml(read_text(path), str(path)).items()
    }


def _tsv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def _nq301(*paths: Path) -> Loaded:
    """The people's labels, GPT-4's verdicts and the references are in three files, line for line."""
    for index, (people, gpt4, gold) in enumerate(zip(*map(_tsv, paths), strict=True)):
        # On three lines the files disagree on what the answer was.
        if people["Model answer"] == gpt4["Model answer"] == gold["Model answer"]:
            yield {
                "id": f"nq301-{index}",
                "group": people["id"],
                "input": people["Question"],
                "output": people["Model answer"],
                "reference": gold["Gold answers"].split(" | "),
                "label": int(people["Acceptable?"] == "Yes"),
                "labels": [{"Yes": 1, "No": 0}.get(people[f"annotator{rater}"]) for rater in (1, 2, 3)],
                "gpt4_score": int(gpt4["Acceptable?"] == "Yes"),
            }


def _begin(path: Path) -> Loaded:
    for index, row in enumerate(_tsv(path)):
        yield {
            "id": f"begin-dev-{index}",
            "group": str(zlib.crc32(row["knowledge"].encode())),
            "input": row["message"],
            "context": row["knowledge"],
            "output": row["response"],
            "label": int(row["begin_label"] == "Fully attributable"),
        }


def _llmbar(path: Path) -> Loaded:
    for index, row in enumerate(json.loads(path.read_bytes())):
        yield {
            "id": f"natural-{index}",
            "input": row["input"],
            "output_a": row["output_1"],
            "output_b": row["output_2"],
            "label": {1: "a", 2: "b"}[row["label"]],
        }


_LOADERS: dict[str, Callable[..., Loaded]] = {"nq301": _nq301, "begin": _begin, "llmbar": _llmbar}
