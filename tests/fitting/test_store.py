import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.models import known_variance, regression

import rethinking_solutions as rs
from rethinking_solutions import seeds
from rethinking_solutions import settings as book_settings
from rethinking_solutions.book.commands import clear_cache
from rethinking_solutions.fitting.engine import compiling, sampler, store

QUICK = {"seed": 1, "draws": 20, "tune": 40, "expect_trouble": True}


def fit_with(data_seed, **changes):
    rng = np.random.default_rng(data_seed)
    x, y = rng.normal(size=12), rng.poisson(3, 12)
    y[0] += changes.get("datum", 0)
    order = np.roll(np.arange(12), changes.get("row_order", 0))
    with pm.Model(coords={"term": ["a", changes.get("label", "b")]}) as model:
        b = pm.Normal("b", 0.1, changes.get("prior", 1.3), dims="term")
        floor = pm.Uniform("floor", 0.1, changes.get("bound", 3.3))
        link = changes.get("link", pt.exp)
        pm.Poisson("y", floor + link(b[0] + b[1] * x[order]), observed=y[order])
    versions = book_settings.library_versions() | changes.get("versions", {})
    with (
        mock.patch.object(book_settings, "library_versions", lambda: versions),
        mock.patch.dict(os.environ, RETHINKING_SEED_SHIFT=changes.get("shift", "0")),
        mock.patch.object(sampler, "_run_chains", wraps=sampler._run_chains) as sampling,
    ):
        return rs.fit(model, **QUICK | changes.get("settings", {})), sampling.called


@pytest.mark.parametrize(
    "change",
    [
        {"datum": 1},
        {"row_order": 1},
        {"prior": 1.3000001},
        {"link": pt.softplus},
        {"bound": 3.4},
        {"shift": "5"},
        {"versions": {"nutpie": "99"}},
        {"settings": {"seed": 2}},
        {"settings": {"draws": 21}},
        {"settings": {"tune": 41}},
        {"settings": {"target_accept": 0.9}},
        {"settings": {"max_depth": 2}},
        {"settings": {"adaptation": "low_rank"}},
        {"settings": {"start": {"floor": 2}}},
        {"settings": {"jitter": ["b"]}},
    ],
    ids=lambda change: "-".join(change.get("settings", change)),
)
@settings(max_examples=3)
@given(data_seed=st.integers(0, 1000))
def test_one_change_never_gives_a_stale_fit(change, data_seed):
    fit_with(data_seed)
    changed, was_sampled = fit_with(data_seed, **change)
    assert was_sampled
    with mock.patch.object(store, "read", return_value=None):
        afresh, _ = fit_with(data_seed, **change)
    assert changed.posterior.equals(afresh.posterior)


@pytest.mark.parametrize("change", [{"datum": 5}, {"prior": 0.2}, {"bound": 0.7}])
def test_a_reused_function_gives_what_a_new_one_would(change, empty_cache):
    fit_with(7)
    reused, _ = fit_with(7, **change)
    with mock.patch.object(compiling, "_compiled", {}), mock.patch.object(store, "read") as read:
        read.return_value = None
        assert fit_with(7, **change)[0].posterior.equals(reused.posterior)


def test_a_new_label_gets_the_same_draws_under_the_new_name():
    first, _ = fit_with(1)
    relabelled, was_sampled = fit_with(1, label="slope")
    assert not was_sampled
    np.testing.assert_array_equal(rs.draws(relabelled, "b[slope]"), rs.draws(first, "b[b]"))


def test_another_process_finds_the_same_draws(empty_cache):
    seeds.restart()
    expected = rs.draws(rs.fit(regression()), "x").sum()
    script = (
        "import rethinking_solutions as rs; from support.models import regression\n"
        "from rethinking_solutions.fitting.engine import sampler; del sampler._run_chains\n"
        "print(rs.draws(rs.fit(regression()), 'x').sum())"
    )
    folder = book_settings.CHECKOUT / "tests"
    assert float(subprocess.check_output([sys.executable, "-c", script], cwd=folder)) == expected


@pytest.mark.filterwarnings("ignore:Numba will use object mode")
def test_a_model_with_python_inside_is_always_sampled_afresh(empty_cache):
    offset = [0.0]

    class Shift(pt.Op):
        __props__ = ()
        itypes = otypes = (pt.dscalar,)

        def perform(self, node, inputs, outputs):
            outputs[0][0] = np.asarray(inputs[0] + offset[0])

        def pullback(self, inputs, outputs, cotangents):
            return cotangents

    with pm.Model() as model:
        pm.Potential("fit", -50 * Shift()(pm.Flat("a")) ** 2)
    for offset[0] in (0.0, 7.0):
        assert rs.draws(rs.fit(model, **QUICK), "a").mean() == pytest.approx(-offset[0], abs=0.5)
    assert not empty_cache.exists()


def test_a_stored_fit_faces_the_diagnostics_again(empty_cache):
    model = known_variance(np.ones(3))[0]
    rs.fit(model, **QUICK)
    with pytest.raises(rs.FitError):
        rs.fit(model, seed=1, draws=20, tune=40)


@settings(max_examples=60)
@given(st.floats(0, 0.999), st.booleans())
def test_a_damaged_entry_is_never_read_as_other_numbers(where, truncate):
    points = np.arange(300.0)
    store.write("entry", {"points": points})
    path = store._path("entry")
    content = bytearray(path.read_bytes())
    content[int(where * len(content))] ^= 0xFF
    path.write_bytes(content[: int(where * len(content))] if truncate else content)
    found = store.read("entry")
    assert found is None or np.array_equal(found["points"], points)


def test_readers_beside_writers_see_whole_entries(empty_cache):
    def churn(value):
        store.write("entry", {"points": np.full(50_000, value)})
        return store.read("entry")

    with ThreadPoolExecutor(4) as pool:
        found = [arrays["points"] for arrays in pool.map(churn, range(40)) if arrays]
    assert found and all(len(points) == 50_000 and np.ptp(points) == 0 for points in found)


def test_a_writer_killed_midway_leaves_the_old_entry(empty_cache):
    store.write("entry", {"points": np.ones(3)})
    script = (
        "import os, numpy; from rethinking_solutions.fitting.engine import store\n"
        "numpy.savez = lambda file, **_: (file.write(b'PK'), file.flush(), os._exit(9))\n"
        "store.write('entry', {})"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert store.read("entry")["points"].sum() == 3


@pytest.mark.parametrize("fault", [PermissionError(13, "Read-only"), OSError(28, "No space")])
def test_an_unwritable_cache_still_gives_the_fit(fault, empty_cache):
    with mock.patch.object(np, "savez", side_effect=fault):
        assert rs.diagnose(rs.fit(regression())).passed
    assert not list(empty_cache.rglob("fits/*"))


def test_pickles_are_not_loaded(empty_cache):
    store.write("entry", {"points": np.ones(3)})
    np.savez(store._path("entry"), points=np.array([print], dtype=object))
    assert store.read("entry") is None


def test_the_least_recently_used_go_first(empty_cache, monkeypatch):
    monkeypatch.setattr(store, "SIZE_LIMIT", 20_000)
    for age, name in enumerate("ab"):
        store.write(name, {"points": np.ones(1000)})
        os.utime(store._path(name), (age, age))
    store.read("a")
    store.write("c", {"points": np.ones(1000)})
    assert [name for name in "abc" if store.read(name)] == ["a", "c"]


def test_clearing_removes_only_our_own_files(empty_cache, tmp_path):
    store.write("entry", {"points": np.ones(3)})
    (empty_cache / "upstream-tables").mkdir()
    for name in ("foxes.csv", "my-thesis.csv"):
        (empty_cache / "upstream-tables" / name).write_text("a;b")
    clear_cache(tmp_path)
    assert [path.name for path in empty_cache.rglob("*.*")] == ["my-thesis.csv"]
