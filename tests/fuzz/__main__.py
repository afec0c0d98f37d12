import argparse
import faulthandler
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

from tests.fuzz import attempt, growth, mutate
from tests.fuzz.targets import TARGETS

HANG_SECONDS = 60


def fuzz(name, seconds, seed, folder):
    """Run one target, keep the first input that fails at each place in the code, and count those places.

    Half of the time goes to damaged input, and half to input that may be slow.
    """
    target, rng = TARGETS[name], random.Random(f"{name} {seed}")
    seeds, places = target.seeds(), set()
    runs = accepted = 0
    deadline = time.monotonic() + seconds

    def report(place, data, problem):
        if place not in places:
            places.add(place)
            (kept := folder / f"{name}-{len(places)}").write_bytes(data)
            print(f"{kept}: {problem:.300}", flush=True)

    while (left := deadline - time.monotonic()) > 0:
        parts = growth.pump(rng.choice(seeds), rng) if target.is_text and left < seconds / 2 else None
        data = growth.pumped(parts) if parts else mutate(rng.choice(seeds), seeds, rng)
        (folder / "current").write_bytes(data)  # still there if the process crashes or hangs
        faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
        runs += 1
        try:
            if not parts:
                accepted += attempt(target, data, folder)
            elif problem := growth.slowness(target, parts, folder):
                report(parts[1], data, f"{parts[1]!r} repeated after {parts[0][-30:]!r} takes {problem}")
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            report((last.filename, last.lineno), data, f"{last.filename}:{last.lineno}: {error!r}")
    faulthandler.cancel_dump_traceback_later()
    print(f"{name}: {runs:,} inputs, {accepted:,} accepted, {len(places)} findings")
    return len(places)


def main():
    parser = argparse.ArgumentParser(
        "python -m tests.fuzz", description="Feed damaged and long input to the project's parsers."
    )
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(TARGETS)} (default: all)")
    parser.add_argument("--seconds", type=float, default=60, help="for all targets together")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    names = arguments.targets or list(TARGETS)
    if unknown := set(names) - set(TARGETS):
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    faulthandler.enable()
    folder = Path(tempfile.mkdtemp(prefix="fastcoref-fuzz-"))
    print(f"Inputs that fail are kept in {folder}")
    findings = sum(fuzz(name, arguments.seconds / len(names), arguments.seed, folder) for name in names)
    sys.exit(1 if findings else 0)


main()
