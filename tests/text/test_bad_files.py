"""Every reader says the same of a file that is damaged, or is not text."""

import bz2
import gzip
import io
import lzma
import sys
import tarfile
import threading
import zipfile
import zlib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pyarrow
import pytest
from gensim.models.word2vec import LineSentence

from gensim_pmivec import PMIVec, RandomWalks, RawText, evaluation
from gensim_pmivec.errors import UserError

TEXT = "".join(f"a{n}\tb{n}\t{n}\n" for n in range(300)).encode()
READERS = {
    "corpus_file": lambda path: PMIVec(corpus_file=path),
    "LineSentence": lambda path: PMIVec(LineSentence(path)),
    "RawText": lambda path: list(RawText(path)),
    "latin-1": lambda path: list(RawText(path, encoding="latin-1")),
    "corpus_pmi": lambda path: evaluation.corpus_pmi(path, ["a1"]),
    "word pairs": evaluation.read_word_pairs,
    "analogies": evaluation.read_analogies,
    "labels": evaluation.read_labelled_sentences,
}
ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
MODULES = {"gz": "gzip", "GZ": "gzip", "bz2": "bz2", "xz": "lzma", "zst": ZSTD, "lz4": "lz4.frame"}


def zipped(name="a.txt"):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(name, TEXT)
    return buffer.getvalue()


def tarred(format=tarfile.GNU_FORMAT):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w", format=format) as archive:
        member = tarfile.TarInfo("a.txt")
        member.size = 20 * len(TEXT)
        archive.addfile(member, io.BytesIO(20 * TEXT))
    return buffer.getvalue()


NOT_TEXT = {
    "a.zip": (zipped(), "a zip archive"),
    "zip.txt": (zipped(), "a zip archive"),
    "a.xlsx": (zipped("[Content_Types].xml"), "an office document"),
    "a.tar": (tarred(), "a tar archive"),
    "a.tar.gz": (gzip.compress(tarred(tarfile.PAX_FORMAT)), "a tar archive"),
    "a.tgz": (gzip.compress(tarred()), "compressed with gzip"),
    "a.7z": (b"7z\xbc\xaf\x27\x1c\0\4", "a 7z archive"),
    "bz2.txt": (bz2.compress(TEXT), "compressed with bzip2.*end its name in .bz2"),
    "twice.gz": (gzip.compress(lzma.compress(TEXT)), "compressed with xz a second time"),
    "a.deflate": (zlib.compress(TEXT), "compressed"),
    "parquet.txt": (b"PAR1\x15\4", "a Parquet table"),
}


@pytest.mark.parametrize("name", NOT_TEXT)
def test_what_is_not_text_is_called_what_it_is(tmp_path, name):
    content, kind = NOT_TEXT[name]
    (tmp_path / name).write_bytes(content)
    for read in [*READERS.values(), lambda path: list(RawText(path, field="text", format="csv"))]:
        with pytest.raises(UserError, match=f"{name} is {kind}"):
            read(tmp_path / name)


@pytest.mark.parametrize("start", ["PK is", "BZh9 is", "PAR1 is", "Rar! is", "x " * 128 + "mustard"])
def test_text_may_start_nearly_as_an_archive_does(tmp_path, start):
    (tmp_path / "a.br").write_text(start)
    assert list(RawText(tmp_path / "a.br", tokenizer=str.split)) == [start.split()]


@pytest.mark.parametrize("suffix", MODULES)
def test_a_compressed_file_is_read_whole_or_named(tmp_path, suffix):
    packed, path = pytest.importorskip(MODULES[suffix]).compress(TEXT), tmp_path / f"a.{suffix}"
    path.write_bytes(packed * 2)
    assert len(list(RawText(path))) == 600
    for damaged in b"", packed[:5], packed[: len(packed) // 2], packed[:-1], packed + packed[:40], TEXT:
        path.write_bytes(damaged)
        for read in READERS.values():
            with pytest.raises(OSError, match=f"cannot read .*{path.name}"):
                read(path)


@pytest.mark.parametrize(
    "content", [TEXT + b"caf\xe9\tb\t1\n", TEXT.decode().encode("utf-16-le")], ids=["cp1252", "utf-16"]
)
@pytest.mark.parametrize("reader", [name for name in READERS if name != "latin-1"])
def test_bad_bytes_are_the_users_mistake(tmp_path, reader, content):
    (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(UserError, match=r"(?i)a\.txt is not utf-8") as caught:
        READERS[reader](tmp_path / "a.txt")
    assert isinstance(
        caught.value, UnicodeDecodeError if reader in ("corpus_file", "LineSentence") else ValueError
    )


def test_other_bad_input_is_the_users_mistake(tmp_path):
    (nested := tmp_path / "nested.jsonl").write_text('{"source": ["a"], "target": "b"}')
    for cause, read in {
        "a node must be hashable": lambda: RandomWalks(nested),
        "two columns of one name": lambda: RawText(pyarrow.table([["x"], ["y"]], ["a", "a"]), field=0),
        "scheme": lambda: RawText("unheard://host/a.txt"),
        "expected the path": lambda: RawText(5),
    }.items():
        with pytest.raises(UserError, match=cause):
            read()


def test_compressed_emptiness_is_no_damage(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(b""))
    assert list(RawText(tmp_path / "a.gz")) == []


def test_a_missing_decompressor_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "lz4.frame", None)
    (tmp_path / "a.lz4").touch()
    with pytest.raises(ImportError, match=r"a\.lz4.*smart_open\[lz4\]"):
        list(RawText(tmp_path / "a.lz4"))


class Dropping(BaseHTTPRequestHandler):
    def do_GET(self):
        content = gzip.compress(TEXT * 9) if ".gz" in self.path else TEXT * 9
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content if "whole" in self.path else content[: len(content) // 2])


def test_a_dropped_connection_is_named(monkeypatch):
    pytest.importorskip("requests")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Dropping) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        try:
            for name in "whole.txt", "whole.txt.gz?key=1":
                assert len(list(RawText(f"{address}/{name}"))) == 2700
            for url in f"{address}/a.txt", f"{address}/a.gz":
                for read in READERS.values():
                    with pytest.raises(OSError, match=f"cannot read {url}"):
                        read(url)
        finally:
            server.shutdown()
