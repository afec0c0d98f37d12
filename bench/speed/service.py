"""The service under load from this process, against ``pipe`` on the same texts; and a long conversation.

    python -m bench.speed.service [--requests 100000]

The service and ``pipe`` each get one core, and the load another. Linux only.
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import time
from itertools import cycle, islice

import numpy as np
import psutil

import fastcoref
from bench.common import data_folder, report, table
from fastcoref.output.records import render
from fastcoref.output.style import OutputStyle

CONNECTIONS = 32
SIZES = {"A sentence or two": (200, 6000), "A passage": (1500, 1500), "An article": (8000, 300)}  # characters, texts


def texts(size: int, count: int) -> list[str]:
    articles = (each.text or "" for each in fastcoref.read(data_folder() / "text/slate.jsonl.gz"))
    return [text[: text.rfind(" ", 0, size)] for text in islice(cycle(t for t in articles if len(t) > size), count)]


async def load(port: int, some: list[str], count: int) -> list[float]:
    """Each request's seconds."""
    bodies = [json.dumps({"text": text}).encode() for text in some]
    head = b"POST /resolve HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
    requests, seconds = islice(cycle([head % len(body) + body for body in bodies]), count), []

    async def ask() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for request in requests:
            start = time.perf_counter()
            writer.write(request)
            headers = await reader.readuntil(b"\r\n\r\n")
            assert headers.startswith(b"HTTP/1.1 200"), headers
            await reader.readexactly(int(re.findall(rb"content-length: (\d+)", headers)[0]))
            seconds.append(time.perf_counter() - start)
        writer.close()

    await asyncio.gather(*(ask() for _ in range(CONNECTIONS)))
    return seconds


def compared(port: int, some: list[str]) -> list[str]:
    resolver, style, times = fastcoref.load(), OutputStyle(details=True), [time.perf_counter()]
    latencies = asyncio.run(load(port, some, len(some)))
    times.append(time.perf_counter())
    for view in (lambda result: render(result, "resolved", style), lambda result: result.clusters):
        for result in resolver.pipe(some):
            view(result)
        times.append(time.perf_counter())
    served, records, clusters = np.diff(times)
    shares = (f"{seconds / served:.0%}" for seconds in (records, clusters))
    return [f"{len(some) / served:,.0f}", f"{1000 * np.percentile(latencies, 99):.0f}", *shares]


def conversation() -> str:
    """Short questions and long answers in turn."""
    chat, seconds = fastcoref.load().conversation(), []
    for question, answer in zip(texts(80, 550), texts(1500, 550), strict=True):
        for role, text in (("user", question), ("assistant", answer)):
            start = time.perf_counter()
            chat.add(role, text)
            seconds.append(time.perf_counter() - start)
    rows = [
        [name, *(f"{1000 * np.median(seconds[at - 50 + side : at + 50 : 2]):.1f}" for at in (100, 1000))]
        for side, name in enumerate(("A question of 80 characters", "An answer of 1,500"))
    ]
    return table(["Median ms", "Near turn 100", "Near turn 1,000"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--requests", type=int, default=100_000, help="before memory is read")
    count, (first, *_, last) = parser.parse_args().requests, sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {first})
    command = [sys.executable, "-m", "fastcoref", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr is not None
            port, process = int(re.findall(r":(\d+);", server.stderr.readline())[0]), psutil.Process(server.pid)
            os.sched_setaffinity(0, {last})
            talk, rows = conversation(), [[name, *compared(port, texts(*size))] for name, size in SIZES.items()]
            before = process.memory_info().rss / 1e6
            asyncio.run(load(port, texts(200, 6000), count))
            memory = (
                f"Memory: {before:.0f} MB, and {process.memory_info().rss / 1e6:.0f} MB after {count:,} more requests."
            )
        finally:
            server.terminate()
    header = [
        "Text",
        "Requests/s",
        "99th percentile, ms",
        "Of `pipe` with the same record",
        "Of `pipe`, clusters alone",
    ]
    report("service", f"{table(header, rows)}\n{memory}\n\n{talk}", rows)


if __name__ == "__main__":
    main()
