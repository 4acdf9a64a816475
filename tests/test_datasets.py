import csv
import dataclasses
import hashlib
import io
import os
import socket
import time
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from support.web import Quiet, serving

import rethinking_solutions as rs
from rethinking_solutions import datasets, settings
from rethinking_solutions.datasets import downloading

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
def waits(monkeypatch):
    """Note urllib3's pauses in place of sitting through them."""
    asked = []
    clock = SimpleNamespace(sleep=asked.append, time=time.time)
    monkeypatch.setattr("urllib3.util.retry.time", clock)
    return asked


@pytest.fixture
def isolate(tmp_path, monkeypatch, waits):
    """Leave a table only an empty local folder, an empty cache and the given address."""

    def point(name, address):
        entry = dataclasses.replace(datasets.find(name), address=address)
        monkeypatch.setitem(datasets.catalogue(), name.lower(), entry)
        monkeypatch.setattr(downloading, "_failures", {})
        monkeypatch.setattr(downloading, "STALL_SECONDS", 1)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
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
        lambda content: b"sep=,\r\n" + resaved(content, ","),
        lambda content: b'The "mass, Population and more;;\n\n' + content,
        lambda content: content.replace(top := content.splitlines()[0], top.swapcase()),
        lambda content: content.replace(b" SE", b".SE"),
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


def responding(status, body, length=None, delay=0, wait=None):
    class Handler(Quiet):
        def do_GET(self):
            time.sleep(delay)
            self.send_response(status)
            self.send_header("Content-Length", str(length or len(body)))
            if wait:
                self.send_header("Retry-After", wait)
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


def scripted(requests, *troubles):
    """Note each request, meet the first ones with these handlers, and then serve the files."""
    pending = list(troubles)

    class Handler(Quiet):
        def do_GET(self):
            requests.append(self.path[1:])
            (pending.pop(0) if pending else Quiet).do_GET(self)

    return Handler


@pytest.fixture
def host(tmp_path):
    """A folder to serve, and the three tables in it."""
    names = ("Laffer", "foxes", "tulips")
    for name in names:
        (tmp_path / f"{name}.csv").write_bytes(original(name))
    return tmp_path, names


@pytest.mark.parametrize(
    ("troubles", "pauses"),
    [
        ([responding(429, b"", wait="7")], [7]),
        ([responding(429, b"", wait="86400")], [30]),
        ([responding(503, b"")] * 3, [2, 4]),
        ([responding(200, b"", delay=2)], []),
        ([responding(200, b"tax_rate;", length=334)], []),
    ],
)
def test_passing_trouble_is_retried(troubles, pauses, host, isolate, waits):
    requests = []
    with serving(host[0], scripted(requests, *troubles)) as address:
        isolate("Laffer", address)
        assert len(rs.load("Laffer")) == 29
    assert (len(requests), waits) == (len(troubles) + 1, pauses)


def test_one_lost_table_does_not_cost_the_rest(host, isolate):
    folder, names = host
    with serving(folder, scripted([], *[responding(429, b"")] * 4)) as address:
        for name in names:
            isolate(name, address)
        with pytest.raises(rs.MissingDataError, match="429"):
            rs.load("Laffer")
        assert [len(rs.load(name)) for name in names[::-1]] == [27, 116, 29]


def test_a_dead_network_is_left_alone_for_a_while(host, isolate, monkeypatch):
    class HangsUp(Quiet):
        def do_GET(self):
            pass

    (folder, names), requests = host, []
    with serving(folder, scripted(requests, *[HangsUp] * 4)) as address:
        for name in names:
            isolate(name, address)
        for name in names:
            with pytest.raises(rs.MissingDataError, match="connection broke"):
                rs.load(name)
        assert requests == ["Laffer.csv"] * 2 + ["foxes.csv"] * 2
        monkeypatch.setattr(downloading, "PAUSE_SECONDS", 0)
        assert len(rs.load("tulips")) == 27


def test_connection_errors_are_told_apart(tmp_path, isolate, closed_port, monkeypatch):
    isolate("Laffer", closed_port)
    with pytest.raises(rs.MissingDataError, match="unreachable"):
        rs.load("Laffer")

    class NotTls(Quiet):
        def handle(self):
            self.request.recv(65536)
            self.wfile.write(b"HTTP/1.0 400 Bad Request\r\n\r\n")

    with serving(tmp_path, NotTls) as address:
        isolate("Laffer", address.replace("http", "https"))
        with pytest.raises(rs.MissingDataError, match=r"TLS.*REQUESTS_CA_BUNDLE"):
            rs.load("Laffer")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("https_proxy", closed_port)
        with pytest.raises(rs.MissingDataError, match="proxy failed"):
            rs.load("Laffer")


def test_gather_asks_once_for_what_is_not_at_hand(host, isolate, monkeypatch):
    (folder, names), requests = host, []
    names = (*names, "kl_dyads", "kl_households", "Kline")
    shared, kline = original("kl_dyads"), original("Kline")
    (folder / "KosterLeckie.rda").write_bytes(shared)
    for key in set(datasets.catalogue()) - {name.lower() for name in names}:
        monkeypatch.delitem(datasets.catalogue(), key)
    target = folder / "all" / "tables"
    with serving(folder, scripted(requests)) as address:
        own = {name: isolate(name, address) for name in names}
        own["foxes"].write_bytes((folder / "foxes.csv").read_bytes())
        rs.load("tulips")
        with pytest.raises(rs.MissingDataError, match=r"lacks:\n- Kline.csv: .*404.*\nRun"):
            datasets.gather(target)
        assert sorted(requests) == ["Kline.csv", "KosterLeckie.rda", "Laffer.csv", "tulips.csv"]
        (folder / "Kline.csv").write_bytes(kline)
        datasets.gather(target)
        assert requests[4:] == ["Kline.csv"]
    assert len(list(target.iterdir())) == 5
    assert all(path.read_bytes() == (folder / path.name).read_bytes() for path in target.iterdir())
    (target / "Laffer.csv").write_text("my notes")
    with pytest.raises(rs.MissingDataError, match="not the book's Laffer"):
        datasets.gather(target)
    assert (target / "Laffer.csv").read_text() == "my notes"


def test_the_catalogue_notes_hold():
    for name in ("kl_dyads", "AustinCats", "Fish"):
        original(name)
    dyads, fish = rs.load("kl_dyads"), rs.load("Fish")
    assert dyads.shape == (300, 13) and dyads["hidA"].dtype == "int64" and dyads.index[0] == 0
    assert rs.load("AustinCats")["date_out"].isna().sum() == 549
    assert (fish["child"] < fish["persons"]).all()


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


@pytest.mark.parametrize(
    ("name", "help"),
    [("Howel", "Howell1"), ("KosterLeckie", "kl_dyads or kl_households"), ("zzz", "zzz")],
)
def test_an_unknown_name_gets_a_suggestion_and_the_list(name, help):
    with pytest.raises(ValueError, match=f"{help}.*lists them all.*catalogue.toml"):
        rs.load(name)
