"""``make bench``: every benchmark of speed but the long one of batch runs, each in a process of its own."""

import subprocess
import sys

for name in ("pipeline", "reading", "solvers"):
    subprocess.run([sys.executable, "-m", f"bench.{name}"], check=True)
