"""URLs: a web server on the loopback address, and a store in memory."""

import gzip
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pyarrow.parquet
import pytest

from fastcoref import io, run_batch
from fastcoref.core.errors import InputError
from fastcoref.io.places import split_path, without_secrets
from tests.batch.support import failures, ids, obedient
from tests.io import samples

SIGNED = "?X-Signature=s3cr3t%2Fkey%3D"


class Handler(BaseHTTPRequestHandler):
    """Like a store's signed links, it refuses HEAD and any other spelling of the query. It cannot send a range."""

    def do_HEAD(self):
        self.send_error(403)

    def do_GET(self):
        path, mark, query = self.path.partition("?")
        answer = self.server.files.get(path, 404) if mark + query in ("", *self.server.signatures) else 403
        if isinstance(answer, int):
            return self.send_error(answer)
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer) + 50 * ("cut" in path)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


@pytest.fixture
def web():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.signatures, server.url = {}, [SIGNED], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_every_kind_of_file_from_the_web(web, tmp_path):
    pyarrow.parquet.write_table(pyarrow.table({"id": ["p"], "text": ["P."]}), tmp_path / "p")
    web.files = {
        "/a.txt": b"A.",
        "/b.csv.gz": gzip.compress(b"id;text\nb;B."),
        "/c.zip": samples.packed(tmp_path / "c.zip", {"c.txt": "C."}).read_bytes(),
        "/d.tar.gz": samples.packed(tmp_path / "d.tar.gz", {"d.txt": "D."}).read_bytes(),
        "/p.parquet": (tmp_path / "p").read_bytes(),
    }
    documents = list(io.read([web.url + path + SIGNED for path in web.files]))
    assert [(document.name, document.text) for document in documents] == [(n, f"{n.upper()}.") for n in "abcdp"]
    assert not any("s3cr3t" in document.source.path for document in documents)


@pytest.mark.parametrize(
    ("answer", "message"),
    [(403, "answers 403 Forbidden; check"), (503, "answers 503 .*try again"), (404, "no such file"), (b"A.", "cannot")],
)
def test_a_refusal_is_reported_as_what_it_is(web, answer, message):
    web.files["/cut.txt"] = answer
    with pytest.raises(InputError, match=f"cut.txt: .*{message}") as caught:
        list(io.read(f"{web.url}/cut.txt{SIGNED}"))
    assert "s3cr3t" not in "".join(traceback.format_exception(caught.value))


def test_a_batch_folder_keeps_no_secret_and_carries_on_with_a_new_one(web, tmp_path):
    web.files = {"/a.jsonl": b'{"id": "a", "text": "slow"}\n{', "/b.txt": b"B.", "/c.txt": 503}
    address, out = web.url.replace("//", "//ann:s3cr3t@"), tmp_path / "out"
    summary = run_batch([address + path + SIGNED for path in web.files], out, obedient(), workers=1)
    assert (ids(out), summary.noted, len(failures(out))) == (["a", "b"], 1, 2)
    assert not any(b"s3cr3t" in file.read_bytes() for file in out.rglob("*") if file.is_file())
    web.files["/c.txt"], web.signatures = b"C.", ["?X-Signature=other"]
    summary = run_batch([web.url + path + web.signatures[0] for path in web.files], out, obedient(), workers=1)
    assert (ids(out), summary.resumed, summary.changed, summary.gone) == (["a", "b", "c"], 2, (), ())


class Bucket(fsspec.AbstractFileSystem):
    """Lists its keys flat, as S3 does."""

    protocol = "bucket"
    KEYS = ("b/in/", "b/in/a.txt", "b/in/empty/", "b/in/sub", "b/in/sub/c.txt", "b/in/sub_$folder$")

    def info(self, path, **_):
        path = self._strip_protocol(path)
        return self.find("b").get(path, {"name": path, "type": "directory", "size": 0})

    def find(self, path, **_):
        return {key: {"name": key, "type": "file", "size": 2 * key.endswith(".txt")} for key in self.KEYS}

    def _open(self, path, **_):
        return samples.BytesIO(b"A." * path.endswith(".txt"))


@pytest.mark.filterwarnings("error")
def test_the_keys_that_stand_for_folders_are_no_files():
    fsspec.register_implementation("bucket", Bucket, clobber=True)
    assert [document.name for document in io.read("bucket://b/in/")] == ["a", "c"]


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("zip://in/a.txt::s3://b/c.zip", "a.txt"),
        ("simplecache::s3://b/a.txt", "a.txt"),
        ("http://[::1]:8000/a.txt", "a.txt"),
        ("notes/a::b.txt", "a::b.txt"),
    ],
)
def test_the_name_of_the_file_in_a_url(url, name):
    assert split_path(url)[1] == name and "".join(split_path(url)) == url == without_secrets(url)
