"""``make bench``: the benchmarks that train nothing and take minutes, each in a process of its own."""

import subprocess
import sys

for name in ("speed.pipeline", "accuracy", "resolved", "plot", "speed.reading", "speed.solvers"):
    subprocess.run([sys.executable, "-m", f"bench.{name}"], check=True)
