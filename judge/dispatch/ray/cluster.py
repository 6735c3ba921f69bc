"""Joins a Ray cluster, or starts a local Ray, so that Ray contacts nothing but its own nodes."""

import logging
import os
import secrets
import site
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from judge.common.errors import FatalError
from judge.models.secrets import scrubbed

CONNECT_SECONDS = 5
SETTINGS = {
    # Despite its name, this applies on Linux too. Without it, Ray finds its own address by pointing a socket
    # at a public DNS server, and listens on that address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Without it, Ray uploads the current folder when it is started under `uv run`.
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
}
"""Environment variables. Ray reads some of them when it is imported."""
_HOME_VARIABLES = ("HOME", "USERPROFILE")


def without_cloud_lookup(folder: Path) -> dict[str, str]:
    """The environment in which a new Ray does not query the cloud providers' metadata addresses.

    Even with usage statistics off, it does so unless its home folder holds a cluster configuration.
    """
    (folder / "ray_bootstrap_config.yaml").write_text("{}", encoding="utf-8")
    return {**dict.fromkeys(_HOME_VARIABLES, str(folder)), "PYTHONUSERBASE": site.getuserbase()}


@contextmanager
def joined(address: str) -> Iterator[None]:
    """It changes the environment and must be the first to import Ray, so it needs a process of its own."""
    os.environ.update(SETTINGS)
    with ExitStack() as cleanup:
        options: dict[str, Any] = {}
        if address == "local":
            # Workers need the real home folder, for models and credentials.
            options["runtime_env"] = {"env_vars": dict.fromkeys(_HOME_VARIABLES, str(Path.home()))}
            os.environ.update(without_cloud_lookup(Path(cleanup.enter_context(TemporaryDirectory()))))
            os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex())
        else:
            os.environ.setdefault("RAY_NUM_REDIS_GET_RETRIES", "2")
        import ray

        cleanup.callback(ray.shutdown, wait_for_processes=True)
        try:
            if address != "local":
                _check_reachable(address)
            ray.init(
                address, include_dashboard=False, log_to_driver=False, logging_level=logging.ERROR, **options
            )
        except Exception as error:  # Ray raises many kinds, a bare Exception among them.
            what = "start Ray" if address == "local" else f"join the Ray cluster at {scrubbed(address, ())}"
            raise FatalError(f"Could not {what}: {scrubbed(str(error), ()).rstrip('.')}.") from None
        yield


def _check_reachable(address: str) -> None:
    """Ray takes a minute or more to give up on either of these."""
    import psutil

    if address != "auto":
        head = urlsplit(f"//{address}")
        if "://" in address or not (head.hostname and head.port):
            raise ValueError("the address must be the head node's HOST:PORT, or `auto`")
        try:
            socket.create_connection((head.hostname, head.port), CONNECT_SECONDS).close()
        except OSError as error:
            raise OSError(f"{error.strerror or error}. Check the address, and `ray status`") from None
    if not any(
        (process.info["name"] or "").startswith("raylet") for process in psutil.process_iter(["name"])
    ):
        raise ValueError("this machine is not one of its nodes. Add it: `ray start --address HOST:PORT`")
