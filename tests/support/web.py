"""Servers on loopback, and a browser tab that notices what a reader would not."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from axe_playwright_python.sync_playwright import Axe

WIDE, PHONE = {"width": 1300, "height": 900}, {"width": 390, "height": 800}
MARKS = ".trace :is(path.js-line, path.point, .point path, path.js-fill), .hm image, .contour path"


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving(folder, handler=Quiet):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


@contextmanager
def tab(browser, home, viewport=WIDE, **options):
    """Open a tab, and fail on any console error or any request that leaves `home`."""
    problems = []

    def block(route):
        problems.append(f"outside request: {route.request.url}")
        route.abort()

    def log(message):
        if message.type == "error" and "favicon.ico" not in message.location["url"]:
            problems.append(message.text)

    with browser.new_context(viewport=viewport, **options) as context:
        context.route(lambda url: not url.startswith(home), block)
        page = context.new_page()
        page.set_default_timeout(120_000)
        page.on("console", log)
        page.on("pageerror", lambda error: problems.append(str(error)))
        yield page
    assert not problems, problems


def serious_violations(page):
    found = (
        Axe()
        .run(page, options={"resultTypes": ["violations"], "preload": False})
        .response["violations"]
    )
    return {
        one["id"]: [node["html"][:120] + node["failureSummary"] for node in one["nodes"][:3]]
        for one in found
        if one["impact"] in ("serious", "critical")
    }
