"""Compressed files of several streams: padding, damage and large windows."""

import bz2
import gzip
import io as streams
import lzma
import os
import subprocess
import sys
import tracemalloc

import pytest
import zstandard

from fastcoref import io
from fastcoref.core import limits
from fastcoref.core.errors import InputError, LimitError
from tests.io.samples import json_line, saved

CODECS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstandard.compress}
each_codec = pytest.mark.parametrize("compress", CODECS.values(), ids=CODECS)
IDS = [str(number) for number in range(300)]


def three_streams(compress):
    lines = [json_line(id=name, text=f"Text {name}.") for name in IDS]
    return [compress("".join(lines[start : start + 100]).encode()) for start in (0, 100, 200)]


def names(path):
    return [document.name for document in io.read(path)]


@each_codec
@pytest.mark.parametrize("zeros", [1, 4, 512, 200_000])
def test_zeros_may_follow_each_stream(tmp_path, monkeypatch, compress, zeros):
    content = b"".join(stream + bytes(zeros) for stream in three_streams(compress))
    assert names(saved(tmp_path, content)) == IDS
    monkeypatch.setattr(sys, "stdin", streams.TextIOWrapper(streams.BytesIO(content)))
    assert names("-") == IDS


@each_codec
@pytest.mark.parametrize("place", [0, 1, 2, 20])
def test_damage_in_a_later_stream_is_reported_with_its_place(tmp_path, compress, place):
    first, second, third = map(bytearray, three_streams(compress))
    second[place] ^= 0xFF
    with pytest.raises(InputError, match=f"sample: is damaged .*follows its first {len(first):,} bytes"):
        names(saved(tmp_path, bytes(first + second + third)))


@each_codec
@pytest.mark.parametrize("rest", [b"\n", b"\0\0\0\0x", b'{"text": "Appended without compression."}\n'])
def test_other_bytes_after_the_last_stream_are_refused(tmp_path, compress, rest):
    with pytest.raises(InputError, match=r"is damaged .*follows its first"):
        names(saved(tmp_path, b"".join(three_streams(compress)) + rest))


@each_codec
def test_a_later_stream_that_is_cut_anywhere(tmp_path, compress):
    first, second, _ = three_streams(compress)
    for size in [*range(1, 16), len(second) - 1]:
        with pytest.raises(InputError, match="damaged or cut short"):
            names(saved(tmp_path, first + second[:size]))


def with_longest_window(content):
    """As `zstd --long=31` writes from a pipe: the frame does not give its size, so it keeps the whole window."""
    parameters = zstandard.ZstdCompressionParameters(window_log=31, hash_log=10, chain_log=10)
    compressor = zstandard.ZstdCompressor(compression_params=parameters).compressobj()
    frame = compressor.compress(content) + compressor.flush()
    assert zstandard.get_frame_parameters(frame).window_size == 1 << 31
    return frame


def test_zstd_with_the_longest_window(tmp_path):
    assert names(saved(tmp_path, b"".join(three_streams(with_longest_window)))) == IDS


UNDER_A_CAP = """
import resource, sys
from fastcoref import io
in_use = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (in_use + 500_000_000,) * 2)
list(io.read(sys.argv[1]))
"""


@pytest.mark.skipif(sys.platform != "linux" or "asan" in os.environ.get("LD_PRELOAD", ""), reason="needs RLIMIT_AS")
def test_a_window_that_memory_cannot_hold_is_no_damage(tmp_path):
    path = saved(tmp_path, with_longest_window(b"Ann left."))
    run = subprocess.run([sys.executable, "-c", UNDER_A_CAP, path], capture_output=True, text=True)
    assert "sample: takes more memory to decompress than is free" in run.stderr


@each_codec
def test_a_later_stream_expands_piece_by_piece_up_to_the_limit(tmp_path, monkeypatch, compress):
    monkeypatch.setattr(limits, "EXPANSION_GRACE_BYTES", 100_000)
    monkeypatch.setattr(limits, "MAX_EXPANSION", 10)
    path = saved(tmp_path, compress(b"Ann left.\n") + bytes(4) + compress(b"a" * 60_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(LimitError, match="expands more than"):
            names(path)
        assert tracemalloc.get_traced_memory()[1] < 40_000_000
    finally:
        tracemalloc.stop()
