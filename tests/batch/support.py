"""A model that misbehaves on request, corpora for it, and the command in a process of its own.

The first word of a text may be an order: DIE, STICK, RAISE, PRINT, READ, or WAIT followed by the path of a gate.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from fastcoref import io
from fastcoref.models.base import ModelRecord, Options
from fastcoref.output.records import render
from fastcoref.resolver import Resolver
from tests.support import FakeModel

ROOT = Path(__file__).parents[2]


class ObedientModel(FakeModel):
    def __init__(self, name):
        self.name = name
        self.system = os.environ.get("OBEDIENT_SYSTEM", self.system)

    def tokenise(self, document):
        order, _, rest = document.text.partition(" ")
        if order == "DIE":
            os._exit(70)
        elif order == "STICK":
            sum(range(10**15))  # compiled code that holds the GIL and heeds no signal
        elif order == "RAISE":
            raise ZeroDivisionError("as ordered")
        elif order == "PRINT":
            print("noise", flush=True)
        elif order == "READ":
            sys.stdin.read()
        elif order == "WAIT":
            Gate(Path(rest)).pass_through()
        return super().tokenise(document)

    def to_record(self):
        return ModelRecord("obedient", {"name": self.name}, {})


class ObedientResolver(Resolver):
    def __reduce__(self):
        return _arrive, (self._model.name, self._options)


def _arrive(name, options):
    if log := os.environ.get("LOG_OF_LOADS"):
        with open(log, "a") as file:
            print(os.getppid(), file=file)
    return ObedientResolver(ObedientModel(name + os.environ.get("OTHER_MODEL", "")), options)


def obedient(name="default", **options):
    return ObedientResolver(ObedientModel(name), Options(**options))


class Gate:
    """Holds the worker that meets it until it is opened."""

    def __init__(self, path):
        self._path, self._visitor = path, path.with_suffix(".pid")
        self.text = f"WAIT {path}"

    def pass_through(self):
        if not self._path.exists():
            self._visitor.write_text(f"{os.getpid()}\n")
            until(self._path.exists)

    def visitor(self):
        until(lambda: self._visitor.exists() and self._visitor.read_text().endswith("\n"))
        return int(self._visitor.read_text())

    def open(self):
        self._path.touch()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def make_records(count, padding=0, **texts):
    """``d3="..."`` sets one text. A padding of 60,000 fills a shard with five records, at no cost to the model."""
    return [
        {"id": f"d{n}", "text": texts.get(f"d{n}", f"Zoë met her friend {n} times."), "more": [n, "x" * padding]}
        for n in range(count)
    ]


def as_lines(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()


def write_corpus(path, count, padding=0, **texts):
    path.write_bytes(as_lines(make_records(count, padding, **texts)))
    return path


def shards(folder):
    return sorted(folder.glob("part-*"))


def joined(folder):
    return b"".join(shard.read_bytes() for shard in shards(folder))


def results(folder):
    return [json.loads(line) for line in joined(folder).splitlines()]


def ids(folder):
    return [record["id"] for record in results(folder)]


def failures(folder):
    lines = (folder / "_run" / "failures.jsonl").read_text().splitlines()
    return sorted(map(json.loads, lines), key=lambda failure: (failure["path"], failure["line"]))


def one_by_one(inputs, format=None, resolver=None):
    """What a plain loop gives."""
    resolved = (resolver or obedient()).pipe(io.read(inputs))
    return "".join(render(result, format) for result in resolved).encode()


@contextmanager
def command(*arguments, **options):
    """``fastcoref batch`` with the obedient model, at the head of its own process group."""
    process = subprocess.Popen(
        [sys.executable, "-c", "from tests.batch.support import main; main()", "batch", *map(str, arguments)],
        **{"cwd": ROOT, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        start_new_session=True,
    )
    with process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                process.kill()


def finish(process, stdin=None):
    """The exit status and the messages."""
    printed, messages = process.communicate(stdin, timeout=60)
    assert not printed
    assert "Traceback" not in messages, messages
    return process.returncode, messages


def main():
    import signal

    from fastcoref import cli
    from fastcoref.cli import batch

    signal.signal(signal.SIGINT, signal.default_int_handler)  # tests in the background inherit a deaf ear
    batch.load = obedient
    cli.main()
