"""``fastcoref train``"""

import os
import tempfile
from pathlib import Path
from typing import Any

import click

from fastcoref.cli import tell
from fastcoref.cli.writing import check_unread
from fastcoref.core.errors import InputError, UsageError
from fastcoref.core.files import check_local
from fastcoref.io.inputs import expand
from fastcoref.models.classic.dense import PREFERENCES
from fastcoref.models.classic.design import ANAPHORICITY
from fastcoref.models.classic.features import FEATURE_SETS
from fastcoref.models.classic.systems import SYSTEMS
from fastcoref.training import TUNING_METRICS, train


@click.command("train", epilog=f"\b\nSYSTEM is one of:\n  {', '.join(SYSTEMS[:6])},\n  {', '.join(SYSTEMS[6:])}")
@click.argument("system", type=click.Choice(SYSTEMS), metavar="SYSTEM")
@click.option(
    "--train", "train_paths", multiple=True, required=True, metavar="PATH", help="Annotated data; may repeat."
)
@click.option("--dev", "dev_paths", multiple=True, metavar="PATH", help="Held-out data to tune on; may repeat.")
@click.option("-o", "--output", required=True, metavar="MODEL", help="The model file to write.")
@click.option("--features", type=click.Choice(list(FEATURE_SETS)), help="Default: those of the system's paper.")
@click.option("--anaphoricity", type=click.Choice(ANAPHORICITY), help="For the two rankers. Default: joint.")
@click.option("--preference", type=click.Choice(PREFERENCES), help="For affinity. Default: pronoun-floor.")
@click.option(
    "--tune",
    type=click.Choice(TUNING_METRICS),
    help="Choose link thresholds and gamma for this metric. Default: conll; none gives the method as printed.",
)
@click.option("--detector", metavar="MODEL", help="Store the mention detector of this model from `train default`.")
@click.option("--epochs", type=click.IntRange(1), help="For default and accurate: passes over the training data.")
@click.option("--seed", type=click.IntRange(0), help="For default and accurate: the random seed. Default: 0.")
@click.option("--vectors", metavar="FILE", help="For default and accurate: word vectors to start from.")
@click.option("--language", metavar="FILE", help="For default and accurate: word lists, in place of the English ones.")
@click.option("--start", metavar="MODEL", help="For default and accurate: carry on from this model, a name or a path.")
@click.option(
    "--partial/--complete",
    default=None,
    help="With --start: whether the corpus leaves much coreference unmarked. Default: judged from the corpus.",
)
@click.option("--encoder", metavar="NAME", help="For accurate: a name on the Hugging Face Hub, or a folder.")
@click.option("--device", metavar="DEVICE", help="For accurate: cuda trains on a GPU. Default: cpu.")
def command(
    system: str, train_paths: tuple[str, ...], dev_paths: tuple[str, ...], output: str, **settings: Any
) -> None:
    """Train a system on an annotated corpus, and write it as one model file."""
    check_local(output, "the model")
    others = {name: settings[name] for name in ("start", "detector", "vectors", "language", "encoder")}
    _check_output(Path(output), [*train_paths, *dev_paths], others)
    train(system, train_paths, dev_paths, progress=True, **settings).save(output)
    tell(f"wrote {output}")


def _check_output(output: Path, inputs: list[str], others: dict[str, str | None]) -> None:
    """Before training, which may take half an hour."""
    if str(output) == "-":
        raise UsageError("a model is written to a file, not to stdout; give -o a path")
    if output.is_dir():
        raise InputError.at(output, None, "is a folder; name a file to write")
    if output.exists() and not output.is_file():  # a device or a pipe
        return
    check_unread(str(output), expand(inputs) if output.exists() else (), **others)
    try:
        if output.exists():
            os.close(os.open(output, os.O_WRONLY))
        tempfile.TemporaryFile(dir=output.resolve().parent).close()
    except OSError as error:
        raise InputError.at(output, None, f"cannot be written ({error.strerror}); choose another place") from error
