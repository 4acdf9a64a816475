"""Running the book's jobs side by side, and keeping the outputs of those that succeed."""

import asyncio
import contextlib
import json
import os
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import nbformat
import psutil

from .jobs import Job, Result, surroundings
from .kernels import Kernel, Outputs, failed

DAYS_KEPT = 14
# Compiled code is never freed, so a kernel that has grown this large is replaced.
BYTES_PER_KERNEL = 1.8 * 1024**3


def worker_count() -> int:
    """Use every core that the memory allows, unless `RETHINKING_WORKERS` says otherwise."""
    cores = getattr(os, "process_cpu_count", os.cpu_count)() or 1
    room = int(psutil.virtual_memory().total / (1.5 * BYTES_PER_KERNEL))
    return max(1, int(os.environ.get("RETHINKING_WORKERS") or min(cores, room)))


def outputs_folder(book: Path) -> Path:
    return book / "_build" / ".jupyter_cache"


def run_jobs(
    jobs: list[Job], book: Path, shift: int, report: Callable[[str], None]
) -> dict[str, Result]:
    """Give the results of jobs by part, running in the order given those with no stored outputs."""
    folder, context = outputs_folder(book) / "jobs", surroundings(book, shift)
    paths = [folder / f"{job.digest(context)}.json" for job in jobs]
    outputs = {path: stored for path in paths if (stored := _read(path)) is not None}
    waiting = {path: job for path, job in zip(paths, jobs, strict=True) if path not in outputs}
    if waiting:
        folder.mkdir(parents=True, exist_ok=True)
        outputs |= asyncio.run(_run_all(waiting, shift, report))
        for path in folder.glob("*.json"):
            with contextlib.suppress(FileNotFoundError):
                if time.time() - path.stat().st_mtime > DAYS_KEPT * 86400:
                    path.unlink()
    results: dict[str, Result] = {}
    for path, job in zip(paths, jobs, strict=True):
        results |= job.results(outputs[path])
    return results


def _read(path: Path) -> list[Outputs] | None:
    try:
        outputs = nbformat.from_dict(json.loads(path.read_text(encoding="utf-8")))
        path.touch()
    except (OSError, ValueError):
        return None
    return list(outputs)


async def _run_all(
    waiting: dict[Path, Job], shift: int, report: Callable[[str], None]
) -> dict[Path, list[Outputs]]:
    queue, finished, began = iter(waiting.items()), {}, time.monotonic()
    totals = Counter(job.page.name for job in waiting.values())
    done: Counter[str] = Counter()

    async def work() -> None:
        kernel = Kernel({"RETHINKING_SEED_SHIFT": str(shift)})
        try:
            for path, job in queue:
                started = time.monotonic()
                outputs = finished[path] = await kernel.run(job.cells)
                if not (broke := any(map(failed, outputs))):
                    path.write_text(json.dumps(outputs), encoding="utf-8")
                now, name = time.monotonic(), job.page.name
                done[name] += 1
                labels = " ".join(entry.label for entry in job.entries)
                report(
                    f"[{now - began:4.0f} s] {name} {done[name]}/{totals[name]}: {labels} "
                    f"{'FAILED' if broke else 'ran'} in {now - started:.1f} s"
                )
                if kernel.memory() > BYTES_PER_KERNEL:
                    await kernel.close()
        finally:
            await kernel.close()

    await asyncio.gather(*(work() for _ in range(worker_count())))
    return finished
