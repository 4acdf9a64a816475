import csv
import dataclasses
import hashlib
import io
import os
import socket
import time
from pathlib import Path

import pandas as pd
import pytest
from support.web import Quiet, serving

import rethinking_solutions as rs
from rethinking_solutions import datasets, settings

UPSTREAM = [entry.name for entry in datasets.catalogue().values() if entry.address]


def original(name):
    """The bytes of an upstream file, from the user's folder or else by download."""
    try:
        rs.load(name)
    except rs.MissingDataError as error:
        if os.environ.get("RETHINKING_REQUIRE_DATA"):
            raise
        pytest.skip(str(error))
    folders = filter(
        None, [settings.data_folder(), datasets.cached_path(datasets.find(name)).parent]
    )
    paths = [folder / datasets.find(name).file for folder in folders]
    return next(path for path in paths if path.exists()).read_bytes()


@pytest.fixture
def isolate(tmp_path, monkeypatch):
    """Leave a table only an empty local folder, an empty cache and the given address."""

    def point(name, address):
        entry = dataclasses.replace(datasets.find(name), address=address)
        monkeypatch.setitem(datasets.catalogue(), name.lower(), entry)
        monkeypatch.setattr(datasets, "_unreachable", set())
        monkeypatch.setattr(datasets, "TIMEOUT_SECONDS", 1)
        monkeypatch.setenv("RETHINKING_DATA", str(tmp_path / "mes données"))
        monkeypatch.setenv("RETHINKING_CACHE", str(tmp_path / "cache"))
        (tmp_path / "mes données").mkdir(exist_ok=True)
        return tmp_path / "mes données" / entry.file

    return point


@pytest.fixture
def closed_port():
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}/"


@pytest.mark.parametrize("name", UPSTREAM)
def test_every_table_downloads_once(name, tmp_path, isolate):
    content, expected = original(name), rs.load(name)
    (tmp_path / datasets.find(name).file).write_bytes(content)
    with serving(tmp_path) as address:
        isolate(name, address)
        pd.testing.assert_frame_equal(rs.load(name.upper()), expected)
    pd.testing.assert_frame_equal(rs.load(name), expected)


def test_catalogue_and_checksums_agree():
    assert {entry.name for entry in datasets.catalogue().values()} == set(datasets.checksums())
    for entry in datasets.catalogue().values():
        known = datasets.checksums()[entry.name]
        assert entry.credit and set(entry.columns) <= set(known["columns"])
        if not entry.address:
            content = (settings.BUNDLED / "simulated" / entry.file).read_bytes()
            assert hashlib.sha256(content).hexdigest() == known["sha256"]
            assert len(rs.load(entry.name)) == known["rows"]


def test_awkward_files_are_read_as_documented():
    for name in ("Trolley", "UCBadmit", "eagles", "wikipedia_lds", "Primates301_vcov_matrix"):
        original(name)
    assert rs.load("Trolley")["id"].nunique() == 331
    assert list(rs.load("UCBadmit").index) == list(range(12))
    assert list(rs.load("eagles")) == ["y", "n", "P", "A", "V"]
    assert rs.load("wikipedia_lds")["Population"].dtype.kind == "i"
    matrix = rs.load("Primates301_vcov_matrix")
    assert matrix.shape == (301, 301) and list(matrix.index) == list(matrix.columns)
    assert rs.load("rng_15H3")["x"].isna().tolist() == [False] * 10 + [True]


def resaved(content, delimiter=";", cell=str, **dialect):
    rows = csv.reader(io.StringIO(content.decode()), delimiter=";")
    header, out = next(rows), io.StringIO()
    writer = csv.writer(out, delimiter=delimiter, **dialect)
    writer.writerows([header, *([cell(value) for value in row] for row in rows)])
    return out.getvalue().encode()


@pytest.mark.parametrize("name", ["milk", "WaffleDivorce"])
@pytest.mark.parametrize(
    "save",
    [
        lambda content: b"\xef\xbb\xbf" + resaved(content),
        lambda content: resaved(content, ",", quoting=csv.QUOTE_ALL),
        lambda content: resaved(content, "\t", lineterminator="\r"),
        lambda content: resaved(content, cell=lambda value: value.replace(".", ",")),
        lambda content: resaved(content, cell=lambda value: f" {value} ") + b";;;\r\n\r\n",
    ],
)
def test_resaved_copies_load_the_same(name, save, isolate, closed_port):
    content, expected = original(name), rs.load(name)
    isolate(name, closed_port).write_bytes(save(content))
    pd.testing.assert_frame_equal(rs.load(name), expected)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda content: content.rstrip() + b"1", "differ in .'tax_revenue'"),
        (lambda content: b"\n".join(content.splitlines()[:-1]), "28 rows, not 29"),
        (lambda content: content.decode().encode("utf-16"), "not UTF-8"),
        (lambda content: b"<html><body>Sign in</body></html>", "Laffer"),
        (lambda content: b"", "cannot be read"),
        (lambda content: content * 70_000, "larger than"),
    ],
)
def test_a_different_copy_is_refused_by_name(spoil, cause, isolate, closed_port):
    content = original("Laffer")
    isolate("Laffer", closed_port).write_bytes(spoil(content))
    with pytest.raises(ValueError, match=f"Laffer.csv.*{cause}"):
        rs.load("Laffer")


def responding(status, body, length=None, delay=0):
    class Handler(Quiet):
        def do_GET(self):
            time.sleep(delay)
            self.send_response(status)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

    return Handler


@pytest.mark.parametrize(
    ("handler", "cause"),
    [
        (responding(503, b"busy"), "503"),
        (responding(200, b"<html>Sign in</html>"), "web page"),
        (responding(200, b"tax_rate;", length=334), "part of the file"),
        (responding(200, b"", delay=2), "stalls"),
    ],
)
def test_a_bad_download_names_cause_and_remedy(handler, cause, tmp_path, isolate):
    with serving(tmp_path, handler) as address:
        isolate("Laffer", address)
        with pytest.raises(rs.MissingDataError, match=f"Laffer.*{cause}.*RETHINKING_DATA"):
            rs.load("Laffer")
    assert not list(tmp_path.glob("cache/**/*.csv"))


def test_an_unreachable_network_is_tried_once(tmp_path, isolate):
    requests = []

    class Hangs(Quiet):
        def do_GET(self):
            requests.append(self.path)

    with serving(tmp_path, Hangs) as address:
        for name in ("Laffer", "foxes"):
            isolate(name, address)
        for name in ("Laffer", "foxes"):
            with pytest.raises(rs.MissingDataError):
                rs.load(name)
        assert requests == ["/Laffer.csv"]


@pytest.mark.parametrize("damage", ["unwritable", "truncated"])
def test_a_broken_cache_costs_only_a_download(damage, tmp_path, isolate):
    content, expected = original("Laffer"), rs.load("Laffer")
    (tmp_path / "Laffer.csv").write_bytes(content)
    if damage == "unwritable":
        (tmp_path / "cache").write_text("a file where the folder should be")
    else:
        Path(tmp_path, "cache", "upstream-tables").mkdir(parents=True)
        Path(tmp_path, "cache", "upstream-tables", "Laffer.csv").write_bytes(content[:100])
    with serving(tmp_path) as address:
        isolate("Laffer", address)
        pd.testing.assert_frame_equal(rs.load("Laffer"), expected)


def test_a_misspelt_name_gets_a_suggestion():
    with pytest.raises(ValueError, match="Howell1"):
        rs.load("Howel")
