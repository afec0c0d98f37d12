"""SemEval-2010 task 1: each layer has a gold column and, after it, a predicted one."""

import re

from fastcoref.core.clustering import Clustering, int_array
from fastcoref.core.document import Document, Source
from fastcoref.io.formats import brackets, columns
from fastcoref.io.formats.layers import BAD_HEAD, NO_HEAD, cells, head_column, read_parents, word_numbers
from fastcoref.io.places import error_at, quoted

ID, TOKEN, LEMMA, POS, FEAT, HEAD, DEPREL, NAMED_ENTITY = 0, 1, 2, 4, 6, 8, 10, 12
FULL_WIDTH = 17  # with no argument columns


def parse(source: Source, text_field: str) -> Document:
    table = columns.read_table(source)
    width = table.width(FULL_WIDTH, source)
    for row, line in zip(table.rows, table.lines, strict=True):
        if not row[ID].isdecimal() or len(row) < 2:
            raise error_at(
                source, line, f"expected a word's number and then its columns, found {quoted(' '.join(row))}"
            )
    starts = table.sentence_starts(ID)
    table.check_widths(starts, source)
    words = table.column(TOKEN) if width > TOKEN + 1 else ["_"] * len(table.rows)
    if width <= NAMED_ENTITY + 2:  # a response, which needs no layers
        return table.document(words, starts, source)

    def best(gold: int) -> int:
        return gold if table.layer(gold) else gold + 1

    heads = [
        NO_HEAD if cell in columns.EMPTY else int(cell) if cell.isdecimal() and len(cell) < 9 else BAD_HEAD
        for cell in table.column(best(HEAD))
    ]
    names = zip(*brackets.parse(table.cells(best(NAMED_ENTITY)), source), strict=True)
    return table.document(
        words,
        starts,
        source,
        lemmas=table.layer(best(LEMMA)),
        xpos=table.layer(best(POS)),
        feats=table.layer(best(FEAT)),
        deprels=table.layer(best(DEPREL)),
        parents=read_parents(int_array(heads), starts, int_array(table.lines), source),
        named_entities=[(first, last + 1, label) for first, last, label in names] or None,
    )


def render(document: Document, clustering: Clustering | None) -> str:
    name = " ".join(document.name.split())
    frame = (f"#begin document {name}", f"#end document {name}")
    source = document.source
    if source is not None and source.format == "semeval":
        return columns.write_back(document, clustering, source, columns.read_table(source), frame, "_")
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
