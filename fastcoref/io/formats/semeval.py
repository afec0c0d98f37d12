"""SemEval-2010 task 1: each layer has a gold column and, after it, a predicted one."""

import re
from collections import Counter
from collections.abc import Sequence

from fastcoref.core.clustering import Clustering
from fastcoref.core.document import Document, LabelledSpan, Source
from fastcoref.io.formats import brackets, columns
from fastcoref.io.formats.annotation import check_nesting
from fastcoref.io.formats.layers import cells, head_column, word_numbers
from fastcoref.io.places import error_at, quoted

ID, TOKEN, LEMMA, POS, FEAT, HEAD, DEPREL, NAMED_ENTITY = 0, 1, 2, 4, 6, 8, 10, 12
FULL_WIDTH = 17  # with no argument columns
_NAME = re.compile(r"(\(?)([^()|]+)(\)?)")


def parse(source: Source, text_field: str) -> Document:
    table = read_table(source)
    width = table.width(FULL_WIDTH, source)
    for row, line in zip(table.rows, table.lines, strict=True):
        if not row[ID].isdecimal() or len(row) < 2:
            raise error_at(
                source, line, f"expected a word's number and then its columns, found {quoted(' '.join(row))}"
            )
    starts = table.sentence_starts(ID)
    if not table.is_framed:
        table.check_widths(starts, source)
    words = table.column(TOKEN) if width > TOKEN + 1 else ["_"] * len(table.rows)
    if width <= NAMED_ENTITY + 2:  # a response, which needs no layers
        return table.document(words, starts, source)

    def best(gold: int) -> int:
        return gold if table.layer(gold) else gold + 1

    return table.document(
        words,
        starts,
        source,
        lemmas=table.layer(best(LEMMA)),
        xpos=table.layer(best(POS)),
        feats=table.layer(best(FEAT)),
        deprels=table.layer(best(DEPREL)),
        parents=table.parents(best(HEAD), starts, source, is_predicted=best(HEAD) != HEAD),
        named_entities=_named_entities(table.cells(best(NAMED_ENTITY)), source) or None,
    )


def read_table(source: Source) -> columns.Table:
    """Systems leave the last cell empty, or write only it and the ID in some rows. The reference scorer takes both."""
    table = columns.read_table(source)
    widths = Counter(min(len(row), FULL_WIDTH) for row in table.rows)
    width = max(widths, key=widths.__getitem__, default=0)
    if not table.is_framed or (len(widths) == 1 and width > 1):
        return table
    for row, line in zip(table.rows, table.lines, strict=True):
        if len(row) < max(width, 2) and (len(row) == 1 or source.lines[line].rstrip("\r\n").endswith("\t")):
            row += [""] if row[ID].isdecimal() else []
        if len(row) == 2 < width:
            row[1:1] = ["_"] * (width - 2)
    return table


def _named_entities(cells: Sequence[brackets.Cell], source: Source) -> list[LabelledSpan]:
    """Brackets, or in the Dutch and Italian files bare labels. A bracket that lacks its partner marks one word."""
    spans: list[LabelledSpan] = []
    unclosed: dict[str, list[int]] = {}
    bare = None  # the latest span that had no brackets
    for word, _, cell in cells:
        # Single words, then openings, then closings, as in the coreference column.
        for opens, label, closes in sorted(_NAME.findall(cell), key=lambda mark: (not mark[0], not mark[2])):
            if not (opens or closes):
                kind = label.removeprefix("B-").removeprefix("I-")
                if bare is not None and spans[bare][1:] == (word, kind) and not label.startswith("B-"):
                    spans[bare] = (spans[bare][0], word + 1, kind)
                elif label != "O" and label not in columns.EMPTY:
                    bare = len(spans)
                    spans.append((word, word + 1, kind))
            elif not opens and unclosed.get(label):
                index = unclosed[label].pop()
                spans[index] = (spans[index][0], word + 1, label)
            else:
                if not closes:
                    unclosed.setdefault(label, []).append(len(spans))
                spans.append((word, word + 1, label))
    check_nesting([span[:2] for span in spans], source)
    return spans


def render(document: Document, clustering: Clustering | None) -> str:
    name = " ".join(document.name.split())
    frame = (f"#begin document {name}", f"#end document {name}")
    source = document.source
    if source is not None and source.format == "semeval":
        return columns.write_back(document, clustering, source, read_table(source), frame, "_")
    count = len(document.words)
    names = [(start, end - 1, re.sub(r"[\s|]", "_", label)) for start, end, label in document.named_entities or ()]
    name_cells = brackets.write(((*span, span[2]) for span in names), "|")
    heads = head_column(document)
    gold_layers = (
        document.lemmas,
        document.xpos or document.upos,
        document.feats,
        heads,
        document.deprels,
        [name_cells.get(word, "") for word in range(count)],
        None,  # predicates
    )
    pairs = [cells(layer, count) for gold in gold_layers for layer in (gold, None)]
    coreference = columns.coreference_column(document, clustering, "semeval", "_")
    return columns.write_new(
        document, [word_numbers(document, 1), cells(document.words, count), *pairs, coreference], frame
    )
