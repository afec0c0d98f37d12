"""Builds one extension module from each ``.pyx`` under ``fastcoref/_ext``. All other metadata is in pyproject.toml."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("fastcoref", "_ext")
# `make sanitize` sets this for a build with bounds checks and AddressSanitizer.
CHECKED = os.environ.get("FASTCOREF_CHECKED_BUILD") == "1"


def extension(source: Path) -> Extension:
    # No contraction into FMA: sums then round alike whichever vector instructions are chosen at run time.
    optimise = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off", "-fno-trapping-math"]
    sanitize = ["-fsanitize=address", "-fno-omit-frame-pointer", "-g", "-O1"] if CHECKED else []
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[SOURCES.as_posix()],
        depends=[header.as_posix() for header in SOURCES.rglob("*.h")],
        extra_compile_args=optimise + sanitize,
        extra_link_args=sanitize,
    )


DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}

if __name__ == "__main__":
    # Cython writes its support for memoryviews once, into `_shared`, and not into every module: that halves the build.
    shared = extension(SOURCES / "_shared.c")
    extensions = [shared, *map(extension, sorted(SOURCES.rglob("*.pyx")))]
    setup(
        ext_modules=cythonize(
            extensions, compiler_directives=DIRECTIVES, force=CHECKED, shared_utility_qualified_name=shared.name
        ),
        options={"build_ext": {"parallel": os.cpu_count() or 1}},
    )
