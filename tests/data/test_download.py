"""Downloads from a server on loopback that fails in the ways that real ones do."""

import hashlib
import random
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from pytest_maskbench.data.corpora import transfer
from pytest_maskbench.data.corpora.download import Archive, download
from pytest_maskbench.errors import DataError

CONTENT = random.Random(0).randbytes(100 * 2**16)
NEARLY_ALL = 97 * 2**16


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        server.starts.append(start)
        fault = server.faults.pop(0) if server.faults else None
        if isinstance(fault, int) or start >= len(CONTENT):
            return self.send_error(fault or 416)
        start = 0 if fault == "no ranges" else start
        if fault != "silence":
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(CONTENT) - start))
            self.end_headers()
            self.wfile.write(CONTENT[start : NEARLY_ALL if fault in ("cut", "stall") else None])
        if fault in ("silence", "stall"):
            self.rfile.read()  # until the client gives up
        return None

    def log_message(self, *_):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(transfer, "FIRST_WAIT_SECONDS", 0)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:

        def serve(*faults, tls=None):
            server.faults, server.starts = list(faults), []
            if tls:
                server.socket = tls.wrap_socket(server.socket, server_side=True)
            threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
            url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}/a.tar"
            return Archive(url, hashlib.sha256(CONTENT).hexdigest()), server.starts

        yield serve
        server.shutdown()


@pytest.mark.parametrize(
    ("faults", "expected"),
    [
        (["cut"], [0, NEARLY_ALL]),
        ([503, "cut", 429], [0, 0, NEARLY_ALL, NEARLY_ALL]),
        (["cut", "no ranges"], [0, NEARLY_ALL]),
    ],
)
def test_it_retries_from_where_it_was(serve, tmp_path, faults, expected):
    archive, starts = serve(*faults)
    assert download(archive, tmp_path).read_bytes() == CONTENT
    assert starts == expected
    assert [path.name for path in tmp_path.iterdir()] == ["a.tar"]


def test_the_next_run_goes_on_from_the_part(serve, tmp_path):
    archive, starts = serve(*["cut"] * transfer.ATTEMPTS)
    with pytest.raises(DataError, match=r"was cut off. What has arrived is kept"):
        download(archive, tmp_path)
    assert download(archive, tmp_path).read_bytes() == CONTENT
    assert starts == [0] + [NEARLY_ALL] * transfer.ATTEMPTS


def test_a_part_that_is_whole_or_wrong(serve, write, tmp_path):
    archive, _ = serve()
    write(b"wrong", "a.tar.part")
    with pytest.raises(DataError, match="wrong checksum"):
        download(archive, tmp_path)
    assert not list(tmp_path.iterdir())
    write(CONTENT, "a.tar.part")
    assert download(archive, tmp_path).read_bytes() == CONTENT


@pytest.mark.parametrize("fault", ["stall", "silence"])
def test_a_stall_is_named(serve, tmp_path, monkeypatch, fault):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 0.3)
    monkeypatch.setattr(transfer, "ATTEMPTS", 1)
    with pytest.raises(DataError, match=r"stalled for 0\.3 s"):
        download(serve(fault)[0], tmp_path)


def test_a_missing_file_is_asked_for_once(serve, tmp_path):
    archive, starts = serve(404)
    with pytest.raises(DataError, match="404"):
        download(archive, tmp_path)
    assert starts == [0]


def test_a_bad_certificate_is_named_and_the_advice_works(serve, write, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    archive, _ = serve(tls=context)
    with pytest.raises(DataError, match=r"certificate .* is not trusted.*REQUESTS_CA_BUNDLE"):
        download(archive, tmp_path)
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(write(authority.cert_pem.bytes(), "ca.pem")))
    assert download(archive, tmp_path).read_bytes() == CONTENT
