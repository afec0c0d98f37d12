import asyncio
import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from click.testing import CliRunner

import fastcoref
from fastcoref.cli import cli
from fastcoref.service import access, app, schema
from tests.service.conftest import running

STORY = '🎉 Maria Lopez won. "I ran 🏃 far," she said. She smiled.'
CHAT = [{"role": "user", "content": "Who was Tom Reed?"}, {"role": "user", "content": [{"text": "When did he die?"}]}]


@pytest.mark.parametrize("record", [{"text": STORY}, {"id": 7, "messages": CHAT}, {"text": ""}])
def test_the_answer_is_the_record_of_the_command_line(service, record):
    flags = ["--to", "resolved", "--details", "--keep-pronouns", "--replace", "pronouns,speakers", "--from", "jsonl"]
    written = CliRunner().invoke(cli, ["resolve", "-", *flags], input=json.dumps(record)).stdout
    answer = service.post("/resolve", json=record | {"keep_pronouns": True, "replace": ["speakers", "pronouns"]})
    assert answer.json() == json.loads(written)
    schema.Answer.model_validate_json(answer.content)


def test_offsets_in_utf_16(service):
    def cut(text, start, end):
        return text.encode("utf-16-le")[2 * start : 2 * end].decode("utf-16-le")

    record = service.post("/resolve", json={"text": STORY, "offsets": "utf-16"}).json()
    mentions = [mention for entity in record["entities"] for mention in entity["mentions"]]
    assert record["edits"] and record["quotations"]
    assert all(cut(STORY, each["start"], each["end"]) == each["text"] for each in mentions + record["quotations"])
    assert [cut(STORY, *span) for cluster in record["clusters"] for span in cluster] == [m["text"] for m in mentions]
    for edit in record["edits"]:
        assert cut(STORY, edit["start"], edit["end"]) == edit["old"]
        assert cut(record["resolved_text"], edit["new_start"], edit["new_end"]) == edit["new"]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "JSON"),
        (b'{"text": "\xff"}', 400, "JSON"),
        (b'{"text": "\\ud800"}', 400, "JSON"),
        (b"[" * 50_000, 400, "recursion"),
        (b"[]", 422, "object"),
        (b"{}", 422, '"text" or "messages"'),
        (b'{"text": "a", "messages": []}', 422, '"text" or "messages"'),
        (b'{"text": 1}', 422, "text: "),
        (b'{"text": "a", "min_probabilty": 1}', 422, "min_probabilty"),
        (b'{"text": "a", "min_probability": NaN}', 422, "min_probability"),
        (b'{"text": "a", "replace": ["nouns"]}', 422, "descriptions"),
        (b'{"messages": [{"content": "a"}]}', 422, "messages.0.role"),
        (b'{"text": "%s"}' % (b"a" * 100_000), 413, "100,000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_why(service, body, status, cause):
    answer = service.post("/resolve", content=body)
    assert answer.status_code == status and cause in answer.json()["error"]
    assert service.get("/health").json()["status"] == "ok"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:1"}, 200),
        ({"Host": "[::1]:1", "Origin": "http://[::1]:1"}, 200),
        ({"Host": "coref.example", "Origin": "https://coref.example"}, 200),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "localhost:1", "Origin": "http://localhost:2"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_other_origins_and_host_names_are_refused(service, headers, status):
    assert service.post("/resolve", json={"text": "Hi"}, headers=headers).status_code == status
    assert service.get("/", headers=headers).status_code == status


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.1", "localhost.example"])
def test_beyond_loopback_it_needs_a_token(host):
    access.check_exposure(host, "secret")
    with pytest.raises(fastcoref.UsageError, match="FASTCOREF_TOKEN"):
        access.check_exposure(host, "")


def test_a_port_that_is_taken(service):
    done = CliRunner().invoke(cli, ["serve", "--port", str(service.base_url.port)])
    assert done.exit_code == 1 and "cannot listen" in done.output


def test_requests_at_once_each_get_their_own_answer(service):
    texts = [f"Maria sold {number} farms. She left." for number in range(60)]
    with ThreadPoolExecutor(12) as pool:
        answers = pool.map(lambda text: service.post("/resolve", json={"text": text}).json()["resolved_text"], texts)
        assert list(answers) == [fastcoref.resolve(text).resolved_text() for text in texts]


def test_a_token_a_full_queue_a_clean_stop_and_a_log_without_text():
    with running("--max-queue", "1", FASTCOREF_TOKEN="secret") as service:
        for given in ({}, {"Authorization": "Bearer secre"}, {"Authorization": b"Bearer \xe9"}):
            assert service.post("/resolve?Maria", json={"text": STORY}, headers=given).status_code == 401
        body = json.dumps({"text": STORY}).encode()
        with socket.create_connection(("127.0.0.1", service.base_url.port), 60) as slow:
            head = (
                "POST /resolve HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer secret\r\nExpect: 100-continue\r\n"
            )
            slow.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n".encode())
            assert slow.recv(100).startswith(b"HTTP/1.1 100")
            assert service.post("/resolve", content=body, headers={"Authorization": "Bearer secret"}).status_code == 503
            service.process.send_signal(signal.SIGTERM)
            slow.sendall(body)
            assert b"Maria Lopez smiled" in slow.makefile("rb").read()
        assert (service.process.wait(60), service.process.stderr.read()) == (0, "")


def ask_in_process(bodies):
    async def ask():
        transport = httpx.ASGITransport(app.make_app(fastcoref.load(), app.Settings((), None, 1000, 10)))
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await asyncio.gather(*(client.post("/resolve", content=body) for body in bodies))

    return [answer.status_code for answer in asyncio.run(ask())]


def test_a_fault_of_ours_reaches_one_request_and_is_logged_without_its_text(monkeypatch, caplog):
    monkeypatch.setattr(app, "_record", lambda question, result: {"Ida": "{}"}[question.text])
    assert ask_in_process(json.dumps({"text": text}) for text in ("Ida", "Maria", "Ida")) == [200, 500, 200]
    assert "KeyError" in caplog.text and "Maria" not in caplog.text


def test_a_body_that_never_ends_gives_up_its_place(monkeypatch):
    async def stalled():
        yield b"{"
        await asyncio.Event().wait()

    monkeypatch.setattr(app, "_UPLOAD_SECONDS", 0.01)
    assert ask_in_process([stalled()]) == [408]
