import os
import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from tests.paths import ROOT

pytest.importorskip("starlette")
httpx = pytest.importorskip("httpx")


@contextmanager
def running(*options, **variables):
    """The real command, on a free port of the loopback address. Gives a client, which has the process."""
    command = [sys.executable, "-m", "fastcoref", "serve", "--port", "0", *options]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = re.search(r"http://[\d.:]+", process.stderr.readline())[0]
            with httpx.Client(base_url=address, trust_env=False, timeout=60) as client:
                client.process = process
                yield client
        finally:
            process.kill()


@pytest.fixture(scope="session")
def service():
    with running("--max-bytes", "100000", "--allow-host", "Coref.Example") as client:
        yield client
