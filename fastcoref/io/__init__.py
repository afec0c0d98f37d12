"""Reading and writing documents in every format."""

from collections.abc import Iterator
from itertools import chain, islice

from fastcoref.document import Document
from fastcoref.io import columns, conll2012, conllu, inputs
from fastcoref.io.decoding import decode_lines


def read(paths: inputs.Inputs, format: str | None = None, text_field: str = "text") -> Iterator[Document]:
    for path in inputs.expand(paths):
        with inputs.open_binary(path) as stream:
            lines = decode_lines(stream, path)
            head = list(islice(lines, 1))
            if columns.BEGIN.match(head[0]):
                yield from map(conll2012.parse, columns.split("conll2012", chain(head, lines), path, 1))
            else:
                yield from map(conllu.parse, conllu.split(chain(head, lines), path, 1))
