"""``fastcoref info``."""

import platform
from importlib import metadata
from typing import Any

import click

from fastcoref._ext import cpu
from fastcoref._version import __version__
from fastcoref.cli import tell
from fastcoref.models.registry import load_model
from fastcoref.output.safe import one_line
from fastcoref.solvers.ilp import gurobi_status

_PACKAGES = ("numpy", "scipy", "scikit-learn", "numba", "spacy", "dask")


@click.command("info")
@click.argument("model", default="default")
def command(model: str) -> None:
    """Show versions, solvers and facts about a model."""
    if other := _version("fastcoref"):
        tell(
            f"warning: F-coref (PyPI's fastcoref {other}) is installed here too, and the two overwrite each other's "
            "files. Run `pip uninstall fastcoref fastcoref-core`, then install each in an environment of its own"
        )
    highs = _version("highspy")
    _show(
        "Installation",
        {
            "fastcoref-core": __version__,
            "Python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
            "vector instructions": cpu.instructions(),
            **{package: _version(package) or "not installed" for package in _PACKAGES},
        },
    )
    _show("Solvers", {"HiGHS": f"highspy {highs}" if highs else "not installed", "Gurobi": gurobi_status()})
    loaded = load_model(model)
    _show(f"Model {model}", {"system": loaded.system, **loaded.describe()})


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _show(heading: str, facts: dict[str, Any]) -> None:
    click.echo(one_line(heading))
    for name, value in facts.items():
        shown = ", ".join(map(str, value)) if isinstance(value, list | tuple) else value
        click.echo(one_line(f"  {name:<20} {shown}"))
