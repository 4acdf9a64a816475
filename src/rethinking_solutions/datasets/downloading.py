"""Fetching a table's file from its pinned address."""

import hashlib
import time

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry, exceptions

from .entries import SIZE_LIMIT, Entry, checksums

CONNECT_SECONDS, STALL_SECONDS = 3, 5
BUSY = (408, 429, 500, 502, 503, 504)
RETRY = Retry(
    total=4, connect=1, read=1, status=3, other=0,
    status_forcelist=BUSY, backoff_factor=1, retry_after_max=30, raise_on_status=False,
)  # fmt: skip
FAILURES_BEFORE_PAUSE = 2
PAUSE_SECONDS = 60

# When and why each file has failed, since the server last gave a proper answer.
_failures: dict[str, tuple[float, str]] = {}


class MissingDataError(OSError):
    """There is no local copy of a table, and it could not be downloaded."""

    def __init__(self, message: str, cause: str = "") -> None:
        super().__init__(message)
        self.cause = cause


def download(entry: Entry) -> bytes:
    """Give the bytes of an upstream file, which must match its SHA-256."""
    url = f"{entry.address}{entry.file}"

    def missing(cause: str) -> MissingDataError:
        return MissingDataError(
            f"Cannot get the table {entry.name}: {cause}. Try again in a minute, or save {url} "
            "into a folder and name that folder in the environment variable RETHINKING_DATA. "
            "On a machine with a network, `make data` fills such a folder.",
            cause,
        )

    if len(_failures) >= FAILURES_BEFORE_PAUSE:
        when, cause = max(_failures.values())
        if time.monotonic() - when < PAUSE_SECONDS:
            raise missing(cause)
    try:
        content = _get(url, RETRY)
    except (requests.RequestException, exceptions.HTTPError) as error:
        if isinstance(error, requests.HTTPError) and error.response.status_code not in BUSY:
            _failures.clear()
        else:
            _failures[url] = time.monotonic(), _cause(error)
        raise missing(_cause(error)) from None
    _failures.clear()
    if hashlib.sha256(content).hexdigest() != checksums()[entry.name]["sha256"]:
        raise missing("the server sent something else, such as a web page")
    return content


def _get(url: str, retry: Retry) -> bytes:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        with session.get(url, timeout=(CONNECT_SECONDS, STALL_SECONDS), stream=True) as response:
            response.raise_for_status()
            try:
                return bytes(response.raw.read(SIZE_LIMIT, decode_content=True))
            except (exceptions.ReadTimeoutError, exceptions.ProtocolError) as error:
                # Under requests, urllib3 retries only until the headers have arrived.
                return _get(url, (response.raw.retries or retry).increment("GET", url, error=error))


def _cause(error: Exception) -> str:
    if isinstance(error, requests.HTTPError):
        return f"the server answered {error.response.status_code} {error.response.reason}"
    wrapped = error.args[0] if isinstance(error, requests.RequestException) else error
    match reason := getattr(wrapped, "reason", wrapped):
        case exceptions.ProxyError():
            detail = getattr(reason.original_error, "__cause__", None) or reason.original_error
            return f"the proxy failed ({detail}); check HTTPS_PROXY"
        case exceptions.SSLError():
            return (
                f"the TLS connection failed ({reason}); if your network has a certificate of "
                "its own, name that file in REQUESTS_CA_BUNDLE"
            )
        case exceptions.ConnectTimeoutError():
            return "the network is unreachable"
        case exceptions.ReadTimeoutError():
            return "the server stalls"
        case exceptions.ProtocolError():
            return "the connection broke after none or part of the file"
    return f"the request failed ({reason})"
