"""The sample book, built once and served under a sub-path, for the tests that use a browser."""

from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from support import books
from support.web import PHONE, WIDE, serving, tab

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    return books.built_sample(tmp_path_factory.mktemp("book"))


@pytest.fixture(scope="module")
def home(browser, sample):
    with serving(sample.folder.parent) as address:
        yield f"{address}{quote(sample.folder.name)}/_build/html/"


@pytest.fixture(params=[WIDE, PHONE], ids=["wide", "phone"])
def page(request, browser, home):
    permissions = ["clipboard-read", "clipboard-write"]
    with tab(browser, home, request.param, permissions=permissions) as page:
        page.goto(home + books.CHAPTER)
        yield page
