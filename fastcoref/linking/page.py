"""A table as one page that needs no network. The data is JSON, and the script puts it in only as text."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from string import Template
from typing import Any

from fastcoref.output.html import script_hash

_ENTITIES = 20_000  # the most mentioned
_DOCUMENTS, _MENTIONS, _QUOTATIONS, _COMPANIONS = 50, 40, 40, 15  # of each
_SAMPLED = 200  # documents of an entity, in which its companions are counted
_AROUND, _LONGEST = 70, 400  # characters on each side of a mention; of a mention or a quotation


def page(connection: sqlite3.Connection) -> Iterator[str]:
    template, style, script = (
        Path(__file__).with_name(f"page.{kind}").read_text("utf-8") for kind in ("html", "css", "js")
    )
    head, foot = template.split("$data")
    yield Template(head).substitute(style=style, hash=script_hash(script))
    entities, documents = (
        connection.execute(f"SELECT count(*) FROM {name}").fetchone()[0] for name in ("entities", "documents")
    )
    yield f'{{"entities":{entities},"documents":{documents},"shown":['
    reader = _Reader(connection)
    query = "SELECT id, name, type, documents, mentions FROM entities ORDER BY mentions DESC, id LIMIT ?"
    for number, row in enumerate(connection.execute(query, (_ENTITIES,)).fetchall()):
        entity = dict(zip(("id", "name", "type", "documents", "mentions"), row, strict=True)) | reader.details(row[0])
        yield "," * bool(number) + json.dumps(entity, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    yield "]}" + Template(foot).substitute(script=script)


class _Reader:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute
        self._document = lru_cache(64)(self._read_document)
        self._entities_in = lru_cache(4096)(self._read_entities)

    def _read_document(self, document: int) -> tuple[str, str]:
        return self._run("SELECT name, text FROM documents WHERE id = ?", (document,)).fetchone()

    def _read_entities(self, document: int) -> list[int]:
        return [
            entity for (entity,) in self._run("SELECT DISTINCT entity FROM clusters WHERE document = ?", (document,))
        ]

    def details(self, entity: int) -> dict[str, Any]:
        query = "SELECT id, document, probability, _spans FROM clusters WHERE entity = ? ORDER BY document LIMIT ?"
        clusters = self._run(query, (entity, _SAMPLED)).fetchall()
        each, places = max(_MENTIONS // min(len(clusters), _DOCUMENTS), 1), []
        for _, document, probability, spans in clusters[:_DOCUMENTS]:
            (name, text), own = self._document(document), json.loads(spans)
            contexts = [_in_context(text, start, end) for start, end, _ in own[:: -(-len(own) // each)]]
            places.append([name, len(own), round(probability, 2), contexts])
        query = """SELECT documents.name, quotations.text FROM quotations JOIN documents ON documents.id = document
            WHERE entity = ? LIMIT ?"""
        said = [[name, _cut(text)] for name, text in self._run(query, (entity, _QUOTATIONS))]
        company = Counter(other for document in {row[1] for row in clusters} for other in self._entities_in(document))
        del company[entity]
        return {
            "names": self._run(
                "SELECT name, documents FROM names WHERE entity = ? ORDER BY 2 DESC", (entity,)
            ).fetchall(),
            "places": places,
            "said": said,
            "with": company.most_common(_COMPANIONS),
        }


def _in_context(text: str, start: int, end: int) -> list[str]:
    before, after = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
    before = "…" + before.partition(" ")[2] if start > _AROUND else before
    after = after.rpartition(" ")[0] + "…" if end + _AROUND < len(text) else after
    return [_cut(part) for part in (before, text[start:end], after)]


def _cut(text: str) -> str:
    return re.sub(r"\s+", " ", text[:_LONGEST]) + "…" * (len(text) > _LONGEST)
