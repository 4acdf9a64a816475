"""Run chapters one after another, each in a new kernel, with the stock calls standing in."""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from rethinking_solutions.book.pages.contents import read_pages
from rethinking_solutions.book.running.jobs import jobs_of
from rethinking_solutions.book.running.kernels import Cell, Kernel, failed

ROOT = Path(__file__).parents[1]
ASSERTION = re.compile(r"(?m)^( *)assert ")
SCORING = re.compile(r"rs\.(waic|psis|compare)|log_likelihood")


async def run(chapters: str) -> list[str]:
    """Give the exercises that stopped early, each of which makes stock look faster than it is."""
    stopped = []
    threads = {f"{library}_NUM_THREADS": str(os.cpu_count()) for library in ("OMP", "OPENBLAS")}
    for page in (page for page in read_pages(ROOT, chapters) if page.runs):
        kernel = Kernel({"PYTHONPATH": str(ROOT), **threads})
        for job in jobs_of(page, page.entries):
            scored = bool(SCORING.search("".join(cell.source for cell in job.cells)))
            # A claim that fails under another sampler must not cut the baseline short.
            cells = [Cell(ASSERTION.sub(r"\1_ = ", code), raises) for code, raises in job.cells]
            stand_in = f"import benchmarks.stock; benchmarks.stock.stand_in({scored})"
            for outputs in filter(failed, await kernel.run([Cell(stand_in), *cells])):
                stopped.append(f"{job.entries[0].label}: {outputs[-1].get('evalue', '')[:200]}")
        await kernel.close()
    return stopped


if __name__ == "__main__":
    print(json.dumps({"stopped": asyncio.run(run(" ".join(sys.argv[1:])))}))
