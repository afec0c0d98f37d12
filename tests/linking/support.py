import json
import sqlite3
from collections import Counter
from contextlib import closing

import fastcoref

NEWS = {
    "trial": "Bernard Ebbers, the former chief executive of WorldCom, was found guilty of fraud on Tuesday. "
    '"I am innocent," he said. WorldCom collapsed in 2002.',
    "appeal": "Bernie Ebbers will appeal against his conviction for fraud at WorldCom. His lawyer spoke in New York.",
    "prison": "Mr Ebbers, who ran WorldCom, reported to prison after the fraud trial. He drove there himself.",
    "senate": "Senator Alan Hartley voted against the tax bill in Congress. He told the Senate that the budget deficit "
    "was too large, and Republicans agreed.",
    "match": "Goalkeeper Alan Hartley saved two penalties as Everton beat Arsenal in the cup. He kept a clean sheet, "
    "and the striker scored a late goal.",
    "rates": "The European Central Bank raised interest rates on Thursday. It warned of inflation.",
    "euro": "The ECB may cut interest rates, economists said, as inflation slows.",
}


def results(texts=NEWS):
    return [fastcoref.load().resolve(fastcoref.Document.from_text(text, name)) for name, text in texts.items()]


def written(path, texts=NEWS):
    path.write_text("".join(json.dumps({"id": name, "text": text}) + "\n" for name, text in texts.items()))
    return path


def called(entities, name):
    return [entity for entity in entities if name in entity.aliases]


def summary(entities):
    return sorted((entity.name, entity.type, [tuple(each[:4]) for each in entity.mentions]) for entity in entities)


def assert_whole(path):
    """Every count and every reference in a table, worked out again from its mentions."""
    with closing(sqlite3.connect(path)) as table:
        assert table.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        texts = dict(table.execute("SELECT id, text FROM documents"))
        mentions = table.execute("SELECT entity, document, start, end, text, probability FROM mentions").fetchall()
        assert all(texts[document][a:b] == text and 0 <= p <= 1 for _, document, a, b, text, p in mentions)
        documents = Counter(entity for entity, _ in {row[:2] for row in mentions})
        counts = {entity: (documents[entity], n) for entity, n in Counter(row[0] for row in mentions).items()}
        assert {
            id: tuple(rest) for id, *rest in table.execute("SELECT id, documents, mentions FROM entities")
        } == counts
        assert {entity for (entity,) in table.execute("SELECT entity FROM _keys")} == set(counts)
        assert all(new in counts and old not in counts for old, new in table.execute("SELECT * FROM merged"))
        for document, start, end, text in table.execute("SELECT document, start, end, text FROM quotations"):
            assert texts[document][start:end] == text
