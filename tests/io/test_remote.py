"""URLs: a web server on the loopback address, and a store in memory."""

import gzip
import os
import random
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import fsspec
import pyarrow.parquet
import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref import io, run_batch
from fastcoref.cli import cli
from fastcoref.core.errors import FastcorefError, InputError, UsageError
from fastcoref.core.urls import query_digest, without_secrets
from fastcoref.io.places import split_path
from tests.batch.support import as_lines, failures, ids, make_records, obedient
from tests.io import samples

SIGNED = "?X-Signature=s3cr3t%2Fkey%3D"


class Handler(BaseHTTPRequestHandler):
    """Like a store's signed links, it refuses HEAD and any other spelling of the query. It cannot send a range."""

    def do_HEAD(self):
        self.send_error(403)

    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        path, mark, query = self.path.partition("?")
        is_allowed = self.server.signatures is None or mark + query in ("", *self.server.signatures)
        answer = self.server.files.get(self.path, self.server.files.get(path, 404)) if is_allowed else 403
        if isinstance(answer, int):
            return self.send_error(answer)
        if callable(answer):
            return answer(self)
        self.answer(200, answer, {"Content-Length": len(answer) + 50 * ("cut" in path)})

    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def web(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.signatures, server.url = {}, [SIGNED], f"http://127.0.0.1:{server.server_port}"
        server.requests = []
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


SECRETS = [
    "http://HOST/a.jsonl?key=s3 cr3t",
    "http://HOST/a.jsonl?key=a::s3cr3t",
    "http://HOST/a.jsonl?key=a::http://s3cr3t/",
    "http://HOST/a.jsonl#s3cr3t",
    "http://HOST/a.jsonl?to=a@b.org&key=s3cr3t",
    "HTTP://ann:s3 cr3t@HOST/a.jsonl",
    "http://ann:a::s3cr3t@HOST/a.jsonl",
    "http://ann:a@s3cr3t@HOST/a.jsonl",
    "http://s3cr3t@HOST/a.jsonl",
    "zip://a.jsonl::http://ann:s3cr3t@HOST/a.zip?s3 cr3t",
    "simplecache::http://HOST/a.jsonl?a::s3cr3t",
    "memory://ann:s3cr3t@bucket/a.jsonl?key=s3 cr3t",
]


@pytest.mark.parametrize(
    "url", [*SECRETS, *(f"https://ann:{n}{sign}s3cr3t@HOST/a.jsonl" for sign in "/?#" for n in "a1")]
)
def test_what_is_left_of_a_url(url):
    url = url.replace("HOST", "example.org:81")
    assert "cr3t" not in without_secrets(url) and "ann" not in without_secrets(url)
    assert "a.jsonl" in without_secrets(url) and without_secrets(without_secrets(url)) == without_secrets(url)


@pytest.mark.parametrize(
    "path", ["s3://b/a#1.txt", "s3://b/*/a?.txt", "abfs://box@acme/a", "http://a.org/@ann/a", "a?b=c"]
)
def test_what_only_looks_like_a_secret_stays(path):
    assert without_secrets(path) == path


@pytest.mark.parametrize("answer", [b'{"id": "a", "text": "A."}\n{', 503, lambda handler: None])
@pytest.mark.parametrize("url", SECRETS)
def test_no_secret_reaches_a_batch_folder(web, tmp_path, url, answer):
    web.files, web.signatures = {"/a.jsonl": answer, "/a.zip": answer}, None
    try:
        run_batch(url.replace("HOST", web.url[7:]), tmp_path, obedient(), workers=1)
    except InputError as error:
        assert "cr3t" not in "".join(traceback.format_exception(error, limit=0))
    else:
        assert failures(tmp_path)
    assert not any(b"cr3t" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


@pytest.mark.parametrize(
    "command",
    [
        *(f"resolve a.txt {option} URL" for option in ("--aliases", "--model", "-o", "--to", "--to html --key")),
        *(f"train default --train a.txt -o m {option} URL" for option in ("-o", "--vectors", "--language", "--dev")),
        "batch a.txt -o URL",
        "convert a.txt --to jsonl -o URL",
        "characters a.txt --aliases=URL",
        "score a.txt a.txt URL",
        "info URL",
        "URL",
    ],
)
def test_no_option_prints_a_secret(web, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    samples.saved(tmp_path, samples.CONLLU, "a.txt")
    url = web.url.replace("//", "//ann:s3cr3t@") + "/a?key=s3 cr3t"
    done = CliRunner().invoke(cli, [word.replace("URL", url) for word in command.split()], catch_exceptions=False)
    assert done.exit_code and "cr3t" not in done.output and f"{web.url}/a" in done.output
    assert os.listdir() == ["a.txt"]


def test_pathlib_does_not_make_a_path_of_a_url(tmp_path):
    for call in (fastcoref.load, fastcoref.load().save, fastcoref.read):
        with pytest.raises(FastcorefError) as caught:
            call(type(tmp_path)("https://ann:s3cr3t@example.invalid/a?s3cr3t"))
        assert "cr3t" not in str(caught.value)


@pytest.mark.parametrize("name", ["export", "export.zip"])
@pytest.mark.parametrize("etag", [{}, {"ETag": '"same"'}])
def test_urls_that_differ_in_their_query_are_different_files(web, tmp_path, etag, name):
    web.signatures, out = None, tmp_path / "out"
    for month, records in (("jan", make_records(4)[:2]), ("feb", make_records(4)[2:])):
        data = as_lines(records)
        data = samples.packed(tmp_path / name, {"a.jsonl": data}).read_bytes() if "zip" in name else data
        web.files[f"/{name}?month={month}"] = lambda handler, data=data: handler.answer(200, data, etag)
    january, february = (web.url + path for path in web.files)
    run_batch(january, out, obedient(), workers=1)
    with pytest.raises(UsageError, match="other input"):
        run_batch(february, out, obedient(), workers=1)
    assert run_batch([february, january], out, obedient(), workers=1).resumed == 2
    assert ids(out) == ["d0", "d1", "d2", "d3"]


@pytest.mark.parametrize("field", ["token", "policy", "expires"])
def test_a_field_of_a_signature_may_name_the_file_where_none_is_signed(web, tmp_path, field):
    web.signatures, records = None, make_records(4)
    for key, part in (("a", records[:2]), ("b", records[2:]), ("c", records[:2])):
        web.files[f"/get?{field}={key}"] = lambda handler, part=part: handler.answer(200, as_lines(part), {})
    first, other, renewed = (web.url + path for path in web.files)
    run_batch(first, tmp_path, obedient(), workers=1)
    with pytest.raises(UsageError, match="other input"):
        run_batch(other, tmp_path, obedient(), workers=1)
    assert (run_batch(renewed, tmp_path, obedient(), workers=1).resumed, ids(tmp_path)) == (2, ["d0", "d1"])
    assert query_digest(f"{web.url}/get?{field}=a&Signature=b") is None


@pytest.mark.parametrize("lead", [" ", '"', "<"])
def test_a_url_that_was_pasted_badly_keeps_its_secret(web, lead):
    with pytest.raises(InputError, match=r"a\.txt") as caught:
        list(io.read(f"{lead}{web.url}/a.txt?key=s3cr3t"))
    assert "s3cr3t" not in str(caught.value)


def test_a_file_that_is_edited_and_signed_anew_is_the_same_file(web, tmp_path):
    web.signatures = None
    for text in "AB":
        web.files["/a.txt"] = text.encode()
        summary = run_batch(f"{web.url}/a.txt?v=1&X-Amz-Signature={text}", tmp_path, obedient(), workers=1)
    assert (ids(tmp_path), len(summary.changed)) == (["a"], 1)


@pytest.mark.parametrize("chain", ["", "simplecache::"])
def test_a_redirect_to_a_signed_link_and_a_proxy(web, monkeypatch, chain):
    signed = "?X-Signature=a%2Fb%3A%7E%3D"
    web.signatures = [signed]
    moved = {"Location": f"{web.url}/b.txt{signed}"}
    web.files = {"/a.txt": lambda handler: handler.answer(307, b"", moved), "/b.txt": b"B."}
    assert next(io.read(f"{chain}{web.url}/a.txt")).text == "B."
    monkeypatch.setenv("http_proxy", web.url)
    web.files[f"{web.url}/c.txt"] = b"C."  # only a proxy is asked for a whole URL
    assert next(io.read(f"{chain}{web.url}/c.txt")).text == "C."


def test_a_password_does_not_follow_a_redirect_to_another_host(web):
    elsewhere = web.url.replace("127.0.0.1", "localhost")
    web.files = {
        "/a": lambda handler: handler.answer(302, b"", {"Location": "/b"}),
        "/b": lambda handler: handler.answer(308, b"", {"Location": f"{elsewhere}/c"}),
        "/c": b"C.",
    }
    assert next(io.read(web.url.replace("//", "//ann:p%40ss@") + "/a")).text == "C."
    assert [headers["Authorization"] for _, headers in web.requests] == ["Basic YW5uOnBAc3M="] * 2 + [None]


@pytest.mark.parametrize("has_ranges", [True, False])
@pytest.mark.parametrize("changes", [False, True])
def test_a_transfer_that_the_server_breaks_off_is_taken_up(web, has_ranges, changes):
    texts = [random.Random(n).randbytes(200).hex() for n in range(300)]
    data = as_lines({"text": text} for text in texts)

    def serve(handler):
        """It sends 30,000 bytes more each time."""
        count = len(web.requests)
        version = int(changes and count > 2)
        body, tag = data.replace(b"a", b"ab"[version:][:1]), {"ETag": f'"{version}"'} if has_ranges else {}
        if has_ranges and handler.headers["If-Range"] == tag["ETag"]:
            start = int(handler.headers["Range"][6:-1])
            span = {"Content-Range": f"bytes {start}-{len(body) - 1}/{len(body)}", "Content-Length": len(body) - start}
            return handler.answer(206, body[start : 30_000 * count], tag | span)
        handler.answer(200, body[: 30_000 * count], tag | {"Content-Length": len(body)})

    web.files["/a.jsonl"] = serve
    if changes:
        with pytest.raises(InputError, match="changed on the server"):
            list(io.read(f"{web.url}/a.jsonl"))
    else:
        assert [document.text for document in io.read(f"{web.url}/a.jsonl")] == texts
        assert len(web.requests) == 5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("charset", "encoding", "text"),
    [("windows-1251", "cp1251", "Анна"), ("ISO-8859-1", "cp1252", "“Zoë”"), ("binary", "utf-8", "Zoë")],
)
def test_the_charset_that_a_server_declares(web, charset, encoding, text):
    kind = {"Content-Type": f"text/plain; charset={charset}"}
    web.files["/a.txt"] = lambda handler: handler.answer(200, text.encode(encoding), kind)
    assert next(io.read(f"{web.url}/a.txt")).text == text


class Forgetful(fsspec.AbstractFileSystem):
    """Keeps its listings until it is told not to, as s3fs does."""

    protocol = "forgetful"
    text = b""

    def ls(self, path, **_):
        entry = {"name": "b/a.txt", "type": "file", "size": 2, "ETag": self.text.hex()}
        return self.dircache.setdefault("b", [entry]) if self._strip_protocol(path) else []

    def invalidate_cache(self, path=None):
        self.dircache.clear()

    def _open(self, path, **_):
        return samples.BytesIO(self.text)


def test_a_second_run_in_one_process_sees_an_edited_object(tmp_path, monkeypatch):
    fsspec.register_implementation("forgetful", Forgetful, clobber=True)
    for text in (b"A.", b"B."):
        monkeypatch.setattr(Forgetful, "text", text)
        run_batch("forgetful://b/a.txt", tmp_path, obedient(), workers=1)
        assert [document.text for document in io.read(tmp_path)] == [text.decode()]


def test_a_session_in_the_path_is_a_secret():
    assert without_secrets("https://example.org/a;v=1/b.txt;jsessionid=SECRET?x=1") == "https://example.org/a;v=1/b.txt"
