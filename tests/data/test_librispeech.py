import hashlib
import io
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import soundfile

from pytest_maskbench.data.corpora import librispeech, transfer
from pytest_maskbench.data.corpora.download import Archive, unpack
from pytest_maskbench.data.corpora.librispeech import fetch_librispeech, standard_subset
from pytest_maskbench.errors import DataError

LENGTHS = [31_999, 32_000, 96_001, 96_000] + [40_000] * 10


def tar_of(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, bytes):
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
            else:
                member.type, member.linkname = tarfile.SYMTYPE, content
                tar.addfile(member)
    return buffer.getvalue()


@pytest.fixture(scope="module")
def archives():
    def flac(length):
        soundfile.write(buffer := io.BytesIO(), [0.1] * length, 16_000, format="FLAC")
        return buffer.getvalue()

    others = {"LibriSpeech/SPEAKERS.TXT": b"7 | F | x\n", "LibriSpeech/BOOKS.TXT": b""}
    return {
        subset: tar_of(
            {f"LibriSpeech/{subset}/7/8/7-8-{n:04}.flac": flac(size) for n, size in enumerate(LENGTHS)}
            | others
        )
        for subset in librispeech.ARCHIVES
    }


@pytest.fixture
def server(archives, monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            subset = self.path.strip("/")
            server.asked.append(subset)
            self.send_response(server.status)
            self.send_header("Content-Length", str(len(archives[subset])))
            self.end_headers()
            self.wfile.write(server.alter(archives[subset]))

    server = HTTPServer(("127.0.0.1", 0), Handler)
    server.asked, server.status, server.alter = [], 200, bytes
    monkeypatch.setattr(transfer, "FIRST_WAIT_SECONDS", 0)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for subset, content in archives.items():
        url = f"http://127.0.0.1:{server.server_port}/{subset}"
        monkeypatch.setitem(librispeech.ARCHIVES, subset, Archive(url, hashlib.sha256(content).hexdigest()))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]


def test_the_real_subsets(real_data):
    test, dev = (
        standard_subset(real_data, "test-clean"),
        standard_subset(real_data / "LibriSpeech", "dev-clean"),
    )
    assert (len(test), len(dev)) == (685, 591)
    assert len({r.speaker for r in test}) == len({r.speaker for r in dev}) == 40
    assert len({r.speaker for r in test if r.sex == "female"}) == 20
    assert all(r.text for r in test)


def test_a_folder_without_the_corpus(tmp_path):
    with pytest.raises(DataError, match="has no LibriSpeech/test-clean"):
        standard_subset(tmp_path, "test-clean")


def test_it_downloads_once_and_keeps_only_the_selection(server, tmp_path, capsys):
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(fetch_librispeech, [tmp_path] * 3)) == [tmp_path] * 3
    assert server.asked == ["test-clean", "dev-clean"]
    test, dev = (standard_subset(tmp_path, subset) for subset in server.asked)
    assert [int(r.path.stem[-4:]) for r in test] == [1, 3, 4, 5, 6, 7, 8, 9, 10, 11]
    assert [int(r.path.stem[-4:]) for r in dev] == [1, 3, 4, 5, 6, 7, 8]
    assert {*files_in(tmp_path)} == {r.path for r in test + dev} | {tmp_path / "LibriSpeech/SPEAKERS.TXT"}
    printed = capsys.readouterr()
    assert "100%" in printed.err
    assert not printed.out


@pytest.mark.parametrize(
    ("status", "alter", "message"),
    [
        (200, lambda body: body[::-1], "wrong checksum"),
        (200, lambda body: body[:99], "cut off"),
        (404, bytes, "404"),
    ],
)
def test_a_broken_download_is_never_used(server, tmp_path, status, alter, message):
    server.status, server.alter = status, alter
    with pytest.raises(DataError, match=f"{message}.*--maskbench-data"):
        fetch_librispeech(tmp_path)
    assert [path.suffix for path in files_in(tmp_path)] == [".part"] * (message == "cut off")
    server.status, server.alter = 200, bytes
    assert len(standard_subset(fetch_librispeech(tmp_path), "dev-clean")) == 7


def test_being_offline(server, tmp_path):
    server.shutdown()
    server.server_close()
    with pytest.raises(DataError, match=r"no connection.*--maskbench-data"):
        fetch_librispeech(tmp_path)


@pytest.mark.parametrize("member", ["../out", "a/../../out", "..\\out", "{tmp}/out", "link"])
def test_archives_unpack_only_inside_their_folder(write, tmp_path, member):
    content = ".." if member == "link" else b"x"
    archive = write(tar_of({member.format(tmp=tmp_path): content}), "a.tar.gz")
    with pytest.raises(DataError, match="not a file inside it"):
        unpack(archive, tmp_path / "inside")
    assert files_in(tmp_path) == [archive]
