"""A Jupyter kernel that runs one job after another, keeping what it has imported and compiled."""

import asyncio
import contextlib
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook, new_output

SECONDS_PER_CELL = 3600
ENVIRONMENT = {
    "PLOTLY_RENDERER": "plotly_mimetype",
    "RETHINKING_QUIET": "1",
    "PYTHONHASHSEED": "0",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # glibc otherwise returns each large temporary array to the system, and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 1024**2),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 1024**2),
}
ISOLATION = f"__import__('importlib').import_module('{__package__}.isolation')"
RESET = f"get_ipython().reset(new_session=False); {ISOLATION}.reset()"
Outputs = list[NotebookNode]


class Cell(NamedTuple):
    source: str
    may_raise: bool = False


class Kernel:
    """Starts when first used, and again after it has died or been closed."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self.environment = {**os.environ, **ENVIRONMENT, **environment}
        self.client: Any = None

    async def _start(self) -> None:
        self.folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        # No search path, so that a user's own "python3" kernel cannot stand in for this Python.
        manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
        if sys.platform != "win32":
            manager.transport, manager.ip = "ipc", str(Path(self.folder.name, "k"))
        self.client = NotebookClient(
            new_notebook(), km=manager, allow_errors=True, timeout=SECONDS_PER_CELL,
            record_timing=False, coalesce_streams=True,
        )  # fmt: skip
        await self.client.async_start_new_kernel(cwd=self.folder.name, env=self.environment)
        await self.client.async_start_new_kernel_client()

    async def run(self, job: Sequence[Cell]) -> list[Outputs]:
        """Run cells as if in a new kernel, up to the first failure, and give their outputs."""
        reset = RESET
        if self.client is None:
            await self._start()
            reset = f"{ISOLATION}.start(); {RESET}"
        job = [Cell(reset), *job]
        cells = self.client.nb.cells = [new_code_cell(cell.source) for cell in job]
        for index, cell in enumerate(cells):
            try:
                await self.client.async_execute_cell(cell, index)
                if job[index].may_raise:
                    cell.outputs = [_as_text(output) for output in cell.outputs]
            except (CellTimeoutError, DeadKernelError) as error:
                if (task := asyncio.current_task()) and task.cancelling():
                    raise asyncio.CancelledError from None
                name = type(error).__name__
                cell.outputs.append(
                    new_output("error", ename=name, evalue=str(error), traceback=[])
                )
                await self.close()
            if failed(cell.outputs):
                break
        if failed(cells[0].outputs):
            raise OSError(f"The kernel could not be reset: {cells[0].outputs[-1].evalue}")
        return [cell.outputs for cell in cells[1:]]

    def memory(self) -> int:
        """Give the bytes that the kernel holds. On Windows it is a child of the process started."""
        if self.client is None:
            return 0
        total = 0
        with contextlib.suppress(psutil.NoSuchProcess):
            started = psutil.Process(self.client.km.provisioner.pid)
            for process in [started, *started.children(recursive=True)]:
                total += process.memory_info().rss
        return total

    async def close(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            if client.kc is not None:
                client.kc.stop_channels()
            if client.km.has_kernel:
                await client.km.shutdown_kernel(now=True)
            self.folder.cleanup()


def _as_text(output: NotebookNode) -> NotebookNode:
    """Show an expected error without its traceback, which names the builder's own files."""
    if output.output_type == "error":
        output = new_output("stream", name="stdout", text=f"{output.ename}: {output.evalue}\n")
    return output


def failed(outputs: Sequence[NotebookNode]) -> bool:
    return any(output.output_type == "error" for output in outputs)
