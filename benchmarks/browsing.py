"""What a browser fetches from a site, and how long it waits."""

import gzip
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from playwright.sync_api import Browser


def fetched(browser: Browser, page: Path, script: str = "") -> dict[Path, int]:
    """Give the gzipped size of each local file that a page asks for; nothing else is let out."""
    paths = []
    with browser.new_context(viewport={"width": 1300, "height": 900}) as context:
        context.route(lambda url: url.startswith("http"), lambda route: route.abort())
        context.on("request", lambda request: paths.append(urlsplit(request.url)))
        tab = context.new_page()
        tab.goto(page.as_uri(), wait_until="networkidle", timeout=120_000)
        if script:
            tab.evaluate(script)
    files = {Path(url2pathname(url.path)) for url in paths if url.scheme == "file"}
    return {file: len(gzip.compress(file.read_bytes())) for file in files if file.is_file()}


def seconds_until(browser: Browser, address: str, ready: str) -> float:
    """Time a page from a cold start until a script's value is true."""
    with browser.new_page() as tab:
        began = time.perf_counter()
        tab.goto(address)
        tab.wait_for_function(ready, timeout=120_000)
        return time.perf_counter() - began
