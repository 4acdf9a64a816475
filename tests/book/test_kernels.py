"""A warm kernel gives each job what a new one would."""

import asyncio

from rethinking_solutions.book.running.kernels import Cell, Kernel, failed

IMPORTS = """
import os, random, sys, warnings
first_random = random.random()  # Before the libraries, one of which draws as it is imported.
import arviz as az, bambi as bmb, numpy as np, pandas as pd, plotly.express as px, plotly.io as pio
import pytensor, xarray as xr
import rethinking_solutions as rs
"""
# What a job can see, and a way to change it.
STATE = {
    "np.array([1 / 3])": "np.set_printoptions(precision=2)",
    "np.geterr()": "np.seterr(all='raise')",
    "np.random.rand()": "np.random.seed(5)",
    "first_random == random.Random(0).random()": "random.seed(5); first_random = random.random()",
    "rs.rng().random()": "rs.rng()",
    "np.pi, hasattr(np, 'tau')": "np.pi = 3; np.tau = 6",
    "pd.get_option('display.precision')": "pd.set_option('display.precision', 1)",
    "pio.templates.default": "pio.templates.default = 'none'",
    "pio.renderers.default": "pio.renderers.default = 'json'",
    "px.defaults.height": "px.defaults.height = 99",
    "rs.plot.figure('x', 'y').layout.template.layout.font.size": (
        "rs.plot.layout.THEME['layout']['font']['size'] = 40"
    ),
    "az.rcParams['stats.ci_prob']": "az.rcParams['stats.ci_prob'] = 0.5",
    "bmb.config['UNUSED_PRIORS']": "bmb.config['UNUSED_PRIORS'] = 'ignore'",
    "pytensor.config.floatX": "pytensor.config.floatX = 'float32'",
    "xr.get_options()['display_width']": "xr.set_options(display_width=20)",
    "rs.pi.__name__": "rs.pi = print",
    "warnings.filters[0][0] == 'error'": "warnings.simplefilter('error', UserWarning)",
    "os.path.basename(os.getcwd()) == 'inner'": "os.mkdir('inner'); os.chdir('inner')",
    "os.listdir()": "open('left-behind', 'w').close()",
    "os.environ.get('A'), os.environ['RETHINKING_QUIET']": "os.environ['A'] = 'b'",
    "'elsewhere' in sys.path": "sys.path.append('elsewhere')",
    "'variable' in globals()": "variable = 1",
}


def in_one_kernel(work):
    async def run():
        kernel = Kernel({})
        try:
            return await work(kernel)
        finally:
            await kernel.close()

    return asyncio.run(run())


def test_no_setting_outlives_its_job():
    looks = [Cell(f"print({look})") for look in STATE]
    changes = Cell("\n".join(STATE.values()))

    async def work(kernel):
        first = await kernel.run([Cell(IMPORTS), *looks, changes, *looks])
        return first, await kernel.run(
            [Cell("import sys; assert 'bambi' in sys.modules"), Cell(IMPORTS), *looks]
        )

    first, second = in_one_kernel(work)
    assert [outputs for outputs in first + second if failed(outputs)] == []
    before, changed, after = (
        {look: outputs[-1].text for look, outputs in zip(STATE, cells, strict=True)}
        for cells in (first[1 : len(STATE) + 1], first[-len(STATE) :], second[2:])
    )
    assert [look for look in STATE if changed[look] == before[look]] == []
    assert after == before


def test_memory_counts_the_kernels_children():
    child = "held = b'x' * 200_000_000; print(flush=True); input()"
    start = (
        "import subprocess, sys\n"
        f"child = subprocess.Popen([sys.executable, '-c', {child!r}], stdin=-1, stdout=-1)\n"
        "child.stdout.readline()"
    )

    async def work(kernel):
        await kernel.run([])
        alone = kernel.memory()
        await kernel.run([Cell(start)])
        return kernel.memory() - alone

    assert in_one_kernel(work) > 190_000_000
