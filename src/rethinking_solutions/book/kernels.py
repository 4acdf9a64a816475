"""A Jupyter kernel that runs one job after another, keeping what it has imported and compiled."""

import asyncio
import os
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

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
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    # glibc otherwise returns each large temporary array to the system, and faults it in again.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 1024**2),
    "MALLOC_TRIM_THRESHOLD_": str(256 * 1024**2),
}
# Freezing what survives spares every later reset a scan of all that the libraries hold.
CLEAR = "get_ipython().reset(new_session=False); __import__('gc').freeze()"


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

    async def run(self, sources: Sequence[str]) -> list[list[NotebookNode]]:
        """Run cells in an empty namespace, up to the first error, and give their outputs."""
        if self.client is None:
            await self._start()
        cells = self.client.nb.cells = [new_code_cell(source) for source in [CLEAR, *sources]]
        for index, cell in enumerate(cells):
            try:
                await self.client.async_execute_cell(cell, index)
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
        return [cell.outputs for cell in cells[1:]]

    def memory(self) -> int:
        """Give the bytes that the kernel holds."""
        return (
            psutil.Process(self.client.km.provisioner.pid).memory_info().rss if self.client else 0
        )

    async def close(self) -> None:
        client, self.client = self.client, None
        if client is not None:
            if client.kc is not None:
                client.kc.stop_channels()
            if client.km.has_kernel:
                await client.km.shutdown_kernel(now=True)
            self.folder.cleanup()


def failed(outputs: Sequence[NotebookNode]) -> bool:
    return any(output.output_type == "error" for output in outputs)
