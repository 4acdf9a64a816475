"""Finding and starting Chromium, Chrome or Edge."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Error, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge", "microsoft-edge")
MAC_APPS = ("Google Chrome", "Chromium", "Microsoft Edge")
WINDOWS_APPS = ("Google/Chrome/Application/chrome.exe", "Microsoft/Edge/Application/msedge.exe")
WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
NO_BROWSER = "Found no Chromium, Chrome or Edge. Install one, or name it in RETHINKING_CHROMIUM."


def find_chromium() -> str | None:
    if chosen := os.environ.get("RETHINKING_CHROMIUM"):
        return shutil.which(chosen) or chosen
    installed = [
        *(home / "Applications" / f"{app}.app/Contents/MacOS/{app}"
          for home in (Path("/"), Path.home()) for app in MAC_APPS),
        *(Path(os.environ[folder], app)
          for folder in WINDOWS_FOLDERS if folder in os.environ for app in WINDOWS_APPS),
    ]  # fmt: skip
    return next(filter(None, map(shutil.which, [*NAMES, *map(str, installed)])), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    if not (path := find_chromium()):
        raise OSError(NO_BROWSER)
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=path)
        except Error:
            raise OSError(
                f"Cannot start {path} as a browser. Set RETHINKING_CHROMIUM to the program of "
                "Chromium, Chrome or Edge, or unset it."
            ) from None
        with browser:
            yield browser
