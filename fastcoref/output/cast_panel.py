"""The head of a book's page: its cast, where each one appears, and who talks with whom."""

from collections import Counter
from collections.abc import Sequence
from math import sqrt

from fastcoref.output.marks import Entity, Sheet
from fastcoref.output.markup import as_text, hue

_SHOWN = 12  # characters, in the open table and in the grid
_LISTED = 300
_SLICES = 160  # of a strip
LONG_TEXT = 10_000  # characters. A shorter text has a cast only if someone speaks


def cast_panel(sheet: Sheet) -> str:
    cast = [number for number, entity in enumerate(sheet.entities) if entity.aliases is not None]
    spoken = Counter(line.speaker for line in sheet.lines)
    if not any(spoken[number] for number in cast) and (not cast or len(sheet.text) < LONG_TEXT):
        return ""
    rows = [_row(sheet.entities[n], n, spoken[n], len(sheet.text)) for n in cast[:_LISTED]]
    head = "<tr><th>Character<th>Mentions<th>Lines<th>From start to end</tr>"
    rest = "".join(rows[_SHOWN:]) + f"<tr><td>and {len(cast) - _LISTED:,} more</tr>" * (len(cast) > _LISTED)
    more = f"<details><summary>{len(cast) - _SHOWN:,} more</summary><table>{rest}</table></details>" if rest else ""
    return (
        f'<aside aria-label="Cast" data-length="{len(sheet.text)}"><div class="cast"><h3>Cast</h3>'
        f"<table>{head}{''.join(rows[:_SHOWN])}</table>{more}</div>{_grid(sheet, cast, spoken)}</aside>"
    )


def _row(entity: Entity, number: int, lines: int, length: int) -> str:
    name, aliases = as_text(entity.name), as_text(", ".join(a for a in entity.aliases or () if a != entity.name))
    speech = f'<button data-lines="{number}" aria-label="Lines of {name}">{lines:,}</button>' if lines else "0"
    return (
        f'<tr data-character="{number}" style="--hue:{hue(number)}"><td><button title="{aliases}">{name}</button>'
        f"<small>{aliases}</small><td>{len(entity.mentions):,}<td>{speech}<td>{_strip(entity, length)}</tr>"
    )


def _strip(entity: Entity, length: int) -> str:
    """A bar for each slice of the text, on the scale of the character's own busiest."""
    counts = Counter(start * _SLICES // length for start, _, _ in entity.mentions)
    most = max(counts.values())
    bars = "".join(f"M{place}.5 20v-{round(2 + 18 * count / most)}" for place, count in sorted(counts.items()))
    return f'<svg viewBox="0 0 {_SLICES} 20" preserveAspectRatio="none" aria-hidden="true"><path d="{bars}"/></svg>'


def _grid(sheet: Sheet, cast: Sequence[int], spoken: Counter[int | None]) -> str:
    """Lines by speaker and addressee, for those who speak most."""
    pairs = Counter((line.speaker, line.addressee) for line in sheet.lines)
    talkers = sorted(sorted(cast, key=lambda number: -spoken[number])[:_SHOWN])
    talkers = [one for one in talkers if any(pairs[one, other] or pairs[other, one] for other in talkers)]
    if not talkers:
        return ""
    most = max(pairs[one, other] for one in talkers for other in talkers)
    names = {number: as_text(sheet.entities[number].name) for number in talkers}

    def cell(one: int, other: int) -> str:
        if not (count := pairs[one, other]):
            return "<td>"
        return (
            f'<td style="--share:{sqrt(count / most):.2f}"><button data-lines="{one}" data-to="{other}" '
            f'title="{names[one]} to {names[other]}">{count}</button>'
        )

    head = "".join(f'<th scope="col"><span>{name}</span>' for name in names.values())
    body = "".join(
        f'<tr><th scope="row">{names[one]}{"".join(cell(one, other) for other in talkers)}</tr>' for one in talkers
    )
    return f'<div class="talk"><h3>Who talks with whom</h3><table><tr><td>speaks to →{head}</tr>{body}</table></div>'
