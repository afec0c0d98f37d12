"""``fastcoref score``."""

import json
from typing import Any

import click

from fastcoref import io
from fastcoref.cli import tell
from fastcoref.cli.reading import encoding_option, text_field_option
from fastcoref.core.errors import UsageError
from fastcoref.io.places import shown
from fastcoref.output.safe import one_line
from fastcoref.scoring import metrics
from fastcoref.scoring.pairing import score

Intervals = dict[str, metrics.Interval]


@click.command("score")
@click.argument("key")
@click.argument("response")
@click.option(
    "--match",
    type=click.Choice(metrics.MATCHES),
    default="exact",
    help="Mentions match by their extent (exact, the default) or by their head word.",
)
@click.option(
    "--singletons/--no-singletons", default=True, help="Count entities with one mention. Default: count them."
)
@click.option("--per-document", is_flag=True, help="Give each document's scores too.")
@click.option("--bootstrap", is_flag=True, help="Give 95% intervals of F1, from resampling the documents.")
@click.option("--against", metavar="RESPONSE", help="Give the gain over another response, with paired intervals.")
@text_field_option
@encoding_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with scores as fractions from 0 to 1.")
def command(
    key: str,
    response: str,
    match: str,
    singletons: bool,
    per_document: bool,
    bootstrap: bool,
    against: str | None,
    text_field: str,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Score a response against a key: MUC, B3, CEAF, BLANC, LEA, mention F1 and the CoNLL mean.

    KEY and RESPONSE are each a file, a folder, a glob, or - for standard input, in any format with coreference.
    """
    if [key, response, against].count("-") > 1:
        raise UsageError("only one input can be standard input")
    keys = list(io.read(key, text_field=text_field, encoding=encoding))
    scores = score(keys, response, match, singletons, text_field, encoding)
    intervals = scores.intervals() if bootstrap else None
    gains = (
        scores.intervals(score(keys, against, match, singletons, text_field, encoding)) if against is not None else None
    )
    if as_json:
        tell(scores.setting)
        click.echo(json.dumps(_as_json(scores, intervals, gains, per_document)))
        return
    click.echo(str(scores))
    if intervals:
        click.echo(_interval_table("F1, with 95% intervals", intervals, ""))
    if gains:
        click.echo(
            _interval_table(f"Gain in F1 over {one_line(shown(str(against)))}, with paired 95% intervals", gains, "+")
        )
    if per_document:
        click.echo(_document_table(scores))


def _as_json(
    scores: metrics.Scores, intervals: Intervals | None, gains: Intervals | None, per_document: bool
) -> dict[str, Any]:
    figures = dict(scores)
    for name, table in (("intervals", intervals), ("gains", gains)):
        if table:
            figures[name] = {metric: interval._asdict() for metric, interval in table.items()}
    if per_document:
        figures["documents"] = [{"name": name, **one} for name, one in scores.per_document()]
    return figures


def _interval_table(title: str, intervals: Intervals, sign: str) -> str:
    rows = (
        f"{metrics.TITLES[name]:<8}{100 * value:{sign}10.2f}   [{100 * low:{sign}.2f}, {100 * high:{sign}.2f}]"
        for name, (value, low, high) in intervals.items()
    )
    return "\n".join(["", title, *rows])


def _document_table(scores: metrics.Scores) -> str:
    lines = ["", "F1 by document", "".join(f"{title:>9}" for title in metrics.TITLES.values())]
    for name, one in scores.per_document():
        lines.append("".join(f"{100 * one.f1(metric):9.2f}" for metric in metrics.TITLES) + f"  {one_line(name)}")
    return "\n".join(lines)
