"""The real client of the Hugging Face Hub, against a mock of the Hub and a cache of its own."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

import fastcoref

tokenizers = pytest.importorskip("tokenizers")
constants = pytest.importorskip("huggingface_hub.constants")

from fastcoref.models.neural.encoders.transformer.pretrained import FILES, Origin, Pretrained  # noqa: E402

NAME, REVISION = "someone/tiny", "a" * 40
SIZES = {"max_position_embeddings": 8, "num_attention_heads": 1, "layer_norm_eps": 1e-5, "num_hidden_layers": 1}
CONTENT = {
    "config.json": json.dumps({"model_type": "bert", "hidden_act": "gelu", **SIZES}).encode(),
    "tokenizer.json": tokenizers.Tokenizer(tokenizers.models.BPE()).to_str().encode(),
    "model.safetensors": b"weights",
}
STORED = Origin(NAME, REVISION, {name: hashlib.sha256(content).hexdigest() for name, content in CONTENT.items()})


@pytest.fixture
def hub(tmp_path, monkeypatch):
    repository = tmp_path / "cache" / "models--someone--tiny"
    state = SimpleNamespace(requests=[], served=dict(CONTENT), repository=repository)
    state.snapshot = repository / "snapshots" / REVISION

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name = self.path.rpartition("/")[2]
            state.requests.append((self.command, name, self.headers["User-Agent"], constants.HF_HUB_DISABLE_TELEMETRY))
            content = state.served.get(name, b"")
            self.send_response(200 if content else 403)
            if content:
                as_in_git = hashlib.sha1(b"blob %d\0%b" % (len(CONTENT[name]), CONTENT[name])).hexdigest()
                self.send_header("ETag", as_in_git if name.endswith(".json") else STORED.digests[name])
                self.send_header("X-Repo-Commit", REVISION)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            if self.command == "GET":
                self.wfile.write(content)

        do_GET = do_HEAD

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        settings = {
            "ENDPOINT": address,
            "HUGGINGFACE_CO_URL_TEMPLATE": template,
            "HF_HUB_CACHE": str(tmp_path / "cache"),
            "AGENT_HARNESSES_PATH": str(tmp_path / "harnesses.json"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
            "HF_HUB_DISABLE_TELEMETRY": False,
        }
        for name, value in settings.items():
            monkeypatch.setattr(constants, name, value, raising=False)
        monkeypatch.setattr("huggingface_hub.file_download.HUGGINGFACE_CO_URL_TEMPLATE", template, raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("FASTCOREF_ENCODER", raising=False)
        yield state
        server.shutdown()


@pytest.mark.parametrize("origin", [STORED, Origin(NAME)], ids=["stored", "new"])
def test_a_download_has_no_telemetry_and_later_loads_use_no_network(hub, origin):
    assert Pretrained(origin).origin == STORED
    assert {name for _, name, _, _ in hub.requests} == set(FILES)
    assert all(is_off and "torch/" not in agent for _, _, agent, is_off in hub.requests)
    assert not constants.HF_HUB_DISABLE_TELEMETRY, "the rest of the program keeps its setting"
    hub.requests.clear()
    assert (Pretrained(origin).origin, hub.requests) == (STORED, [])


@pytest.mark.parametrize("origin", [STORED, Origin(NAME)], ids=["stored", "new"])
@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("link_deleted", [False, True])
def test_a_damaged_file_is_downloaded_again(hub, capsys, origin, name, link_deleted):
    Pretrained(origin)
    (hub.snapshot / name).write_bytes(CONTENT[name][:-1])
    if link_deleted:
        (hub.snapshot / name).unlink()
    hub.requests.clear()
    assert Pretrained(origin).origin == STORED
    assert (hub.snapshot / name).read_bytes() == CONTENT[name]
    assert [(file, is_off) for method, file, _, is_off in hub.requests if method == "GET"] == [(name, True)]
    assert f"{name} is damaged" in capsys.readouterr().err


def test_where_it_cannot_be_mended_the_advice_works(hub, tmp_path, monkeypatch):
    hub.served["config.json"] += b" "
    with pytest.raises(fastcoref.ModelError, match="did not mend it") as caught:
        Pretrained(STORED)
    assert f"delete {hub.repository} " in str(caught.value)
    hub.served.clear()
    with pytest.raises(fastcoref.ModelError, match=r"cannot get this encoder.*FASTCOREF_ENCODER"):
        Pretrained(STORED)

    for name, content in CONTENT.items():
        (tmp_path / name).write_bytes(content[:-1] if name == "config.json" else content)
    monkeypatch.setenv("FASTCOREF_ENCODER", str(tmp_path))
    hub.requests.clear()
    with pytest.raises(fastcoref.ModelError, match=rf"put that file \(revision {REVISION}\) in its place, or unset"):
        Pretrained(STORED)
    (tmp_path / "config.json").write_bytes(CONTENT["config.json"])
    assert (Pretrained(STORED).origin, hub.requests) == (STORED, [])
