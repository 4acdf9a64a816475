import hypothesis
import pytest

from rethinking_solutions.book.export import browser as browsers

hypothesis.settings.register_profile("book", derandomize=True, deadline=None, database=None)
hypothesis.settings.load_profile("book")


@pytest.fixture(scope="session", autouse=True)
def private_cache(request, tmp_path_factory):
    """Keep tests out of the user's cache, except those that rerun the built book's fits."""
    with pytest.MonkeyPatch.context() as patch:
        if request.config.option.markexpr != "built":
            patch.setenv("RETHINKING_CACHE", str(tmp_path_factory.mktemp("cache")))
            for name in ("SEED_SHIFT", "CHAPTERS", "SITE_URL", "REPOSITORY"):
                patch.delenv(f"RETHINKING_{name}", raising=False)
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("RETHINKING_CACHE", str(tmp_path / "mon caché"))
    return tmp_path / "mon caché"


@pytest.fixture(scope="module")
def browser():
    if not browsers.find_chromium():
        pytest.skip(browsers.NO_BROWSER)
    with browsers.chromium() as running:
        yield running
