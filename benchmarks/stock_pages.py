"""Run chapters one after another, each in a new kernel, with the stock calls standing in."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from rethinking_solutions.book.jobs import jobs_of
from rethinking_solutions.book.kernels import Kernel, failed
from rethinking_solutions.book.pages import read_pages

ROOT = Path(__file__).parents[1]
SCORING = re.compile(r"rs\.(waic|psis|compare)|log_likelihood")


async def run(chapters: set[int]) -> list[str]:
    """Give the exercises that stopped early, each of which makes stock look faster than it is."""
    stopped = []
    threads = {f"{library}_NUM_THREADS": str(os.cpu_count()) for library in ("OMP", "OPENBLAS")}
    for page in read_pages(ROOT / "chapters", chapters):
        kernel = Kernel({"PYTHONPATH": str(ROOT), **threads})
        for job in jobs_of(page, page.exercises):
            scored = bool(SCORING.search("".join(job.sources)))
            # A claim that fails under another sampler must not cut the baseline short.
            sources = [re.sub(r"(?m)^( *)assert ", r"\1_ = ", code) for code in job.sources]
            stand_in = f"import benchmarks.stock; benchmarks.stock.stand_in({scored})"
            for outputs in filter(failed, await kernel.run([stand_in, *sources])):
                stopped.append(f"{job.exercises[0].label}: {outputs[-1].get('evalue', '')[:200]}")
        await kernel.close()
    return stopped


if __name__ == "__main__":
    print(json.dumps({"stopped": asyncio.run(run(set(map(int, sys.argv[1:]))))}))
