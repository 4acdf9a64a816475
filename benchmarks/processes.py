"""Timing a command in a fresh process, with caches of its own."""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from rethinking_solutions import datasets, settings

ROOT = Path(__file__).parents[1]


@dataclass
class Timing:
    seconds: float
    gigabytes: float
    output: str

    @property
    def measures(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def timed(command: list[Any], caches: Path, **environment: str) -> Timing:
    """Run a command, and give its time and the peak memory of all its processes together."""
    environment |= {
        "RETHINKING_CACHE": str(caches / "rethinking"),
        "PYTENSOR_FLAGS": f"base_compiledir={caches / 'pytensor'}",
        "NUMBA_CACHE_DIR": str(caches / "numba"),
        "RETHINKING_REQUIRE_DATA": "1",
    }
    folder = settings.data_folder()
    tables = (
        folder
        if folder and folder.is_dir()
        else datasets.cached_path(datasets.find("foxes")).parent
    )
    environment["RETHINKING_DATA"] = str(tables)
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        began, peak = time.perf_counter(), 0
        process = psutil.Popen(
            command, cwd=ROOT, env=os.environ | environment, stdout=out, stderr=errors
        )
        while process.returncode is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
                process.wait(0.25)
            process.poll()
        seconds = time.perf_counter() - began
        out.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{command} failed:\n{out.read()[-2000:]}{errors.read()[-4000:]}")
        return Timing(seconds, peak / 1e9, out.read())


def module(name: str, *arguments: str) -> list[str]:
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


def jupyter_book(folder: Path) -> list[Any]:
    return [Path(sys.executable).with_name("jupyter-book"), "build", folder]
