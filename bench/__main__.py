"""``make bench``: each benchmark in a process of its own. Reports and the plot go to bench/out."""

import subprocess
import sys
import time

BENCHMARKS = (
    "speed.pipeline",
    "speed.costs",
    "speed.reading",
    "speed.service",
    "speed.solvers",
    "papers.venkateshan",
    "books speed",
    "accuracy",
    "plot",
)

for benchmark in BENCHMARKS:
    start = time.monotonic()
    subprocess.run([sys.executable, "-m", *f"bench.{benchmark}".split()], check=True)
    print(f"bench.{benchmark} took {time.monotonic() - start:.0f} s.\n", flush=True)
