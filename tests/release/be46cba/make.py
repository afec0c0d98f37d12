"""How the files beside this one were made, by release be46cba with its ``dev`` extra. Never run it again."""

import json
import os
import pickle
import shutil
import sys
from functools import partial
from pathlib import Path
from unittest.mock import patch

import spacy

import fastcoref
from fastcoref import Document
from fastcoref.batch.folder import RunFolder
from fastcoref.cli import cli
from fastcoref.integrations.langchain import CoreferenceTransformer
from fastcoref.integrations.llama_index import CoreferenceTransform
from fastcoref.models.neural.training.network import Design
from tests.release.be46cba import observe
from tests.release.f4e3cd3 import observe as first

HERE = Path(__file__).resolve().parent
TRAINING = first.HERE / "inputs"
STORY = (
    "I came to Marlow in the spring, and Mrs. Ellen Thorne met me at the gate.\n\n"
    "“You are late, Hugh,” said Mrs. Thorne. “Did you see Mr. Crane?”\n\n“I saw him,” I said.\n\n"
    "“And what did he want?”\n\n“Money.”\n\n"
    "Ellen sighed. She had known Walter Crane for years, and she did not trust him. Mr. Crane came at noon.\n\n"
    "“Good day, Ellen,” said Crane. He took off his hat.\n\n“Go away,” she said."
)
CHAT = "[09:14] Dana: I restarted the server. It is up.\n[09:15] Luis: Did you read my note?\n[09:16] Dana: I did."
MAIL = "From: Ivy Chen <ivy@x.org>\nTo: Max Roth <max@x.org>\nSubject: Keys\n\nI left them with you. Tom lost his."
PAGE = "<h1>Ren&eacute;e Smith</h1><p>Ren&eacute;e Smith sang. <b>She</b> ran <code>her.py</code> on her own.</p>"
ALIASES = {"Elizabeth Bennet": ["Lizzy", "Eliza"], "Peter Hale": ["Peter"]}


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_json(path, value):
    write(path, json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n")


def write_texts(numbers):
    write("inputs/texts.jsonl", "".join(json.dumps({"id": n, "text": first.TEXTS[n]}) + "\n" for n in numbers))


def make_models():
    os.mkdir("models")
    train = partial(fastcoref.train, train=TRAINING / "train.conllu", dev=TRAINING / "dev.conllu")
    encoder = {**Design().encoder, "spelling_rows": 509, "spelling": 16, "token": 32, "state": 32}
    small = partial(Design, encoder, key=16, word=32, mention=32, link=16)
    with patch("fastcoref.models.neural.training.pipeline.Design", small):
        train("default", epochs=60, vectors=TRAINING / "words.vec").save("models/neural.model")
    train("ilp").save("models/ilp.model")
    train("best-first", features="full", detector="models/neural.model").save("models/own-detector.model")
    for path in Path("models").iterdir():
        write_json(f"expected/models/{path.stem}.json", first.model(path))


def stopped(name, options, commits):
    """By Ctrl-C after so many shards, of one document each."""
    commit, left = RunFolder.commit, iter(range(commits - 1))

    def commit_and_stop(folder, *shard):
        commit(folder, *shard)
        if next(left, None) is None:
            raise KeyboardInterrupt

    arguments = ["batch", "inputs/texts.jsonl", "--workers", "1", *options, "-o", f"batches/{name}"]
    with patch("fastcoref.batch.driver.shard_size", lambda _: 0), patch.object(RunFolder, "commit", commit_and_stop):
        cli.main(arguments, standalone_mode=False)


def make_batches():
    write_json("inputs/aliases.json", {"Mary Ward": ["Mary"]})
    runs = {
        "default": [],
        "aliases": ["--aliases", "inputs/aliases.json", "--to", "resolved", "--details"],
        "table": ["--to", "csv"],
        "neural": ["--model", "models/neural.model"],
        "shipped-detector": ["--model", "models/ilp.model"],
    }
    write_texts(range(1, 6))
    stopped("edited", [], 99)
    write_texts(range(6))
    for name, options in (runs | {"edited": []}).items():
        stopped(name, options, 2)
    write_json("batches/options.json", runs | {"edited": []})


def used(result):
    """With all that it works out on demand."""
    observe.result(result)
    return result


def make_pickles():
    load, key = fastcoref.load, list(fastcoref.read(TRAINING / "dev.conllu"))
    story, chat, prose = (fastcoref.resolve(text) for text in (STORY, CHAT, first.TEXTS[0]))
    met = "Ann met Beth at the station. She had missed her train."
    write("known.jsonl", json.dumps({"id": "k", "text": met, "must_link": [[[8, 12], [29, 32]]]}))
    write("table.csv", f"id;text;note\n7;{observe.PLAIN};mine\n")
    turns = Document.from_turns([("Lena", "I booked the room."), ("Tom", "I owe you.")])
    tokens = [["Acme", "hired", "Ida", "."], ["The", "maker", "paid", "her", "."]]
    classic = load("models/own-detector.model").resolve(first.TEXTS[0])
    given = load("models/ilp.model", mentions="gold").resolve(key[0])
    scores = fastcoref.score(key, load("models/ilp.model").pipe(key))
    things = {
        "resolver-default": load(),
        "resolver-aliases": load(aliases=ALIASES, scheme="ontonotes"),
        "resolver-neural": load("models/neural.model", aliases=ALIASES, link_bias=5.0),
        "result-prose": fastcoref.resolve(first.TEXTS[1]),
        "result-story": story,
        "result-story-used": used(fastcoref.resolve(STORY, singletons=True)),
        "result-chat": chat,
        "result-turns": fastcoref.resolve(turns),
        "result-mail": used(fastcoref.resolve(MAIL)),
        "result-page": fastcoref.resolve(PAGE),
        "result-aliases": load(aliases=ALIASES).resolve(observe.ALIASED + " She was tired."),
        "result-known": fastcoref.resolve(met, must_link=[((8, 12), (29, 32))], cannot_link=[((0, 3), (8, 12))]),
        "result-annotated": fastcoref.resolve(key[0], mentions="gold"),
        "result-classic": classic,
        "document-turns": turns,
        "document-known": next(fastcoref.read("known.jsonl")),
        "document-table": next(fastcoref.read("table.csv")),
        "document-tokens": Document.from_tokens(tokens, speakers=["Al", [*"AAABB"]], clusters=[[(0, 1), (4, 6)]]),
        "document-resolved": chat.document,
        "cluster-story": used(fastcoref.resolve(STORY)).clusters[0],
        "cluster-chat": used(fastcoref.resolve(CHAT)).clusters[0],
        "mention": prose.clusters[0][1],
        "character": story.characters[0],
        "quotation": story.quotations[0],
        "chunk": prose.chunks(60)[1],
        "edit": prose.edits()[0],
        "explanation-without-model": pickle.loads(pickle.dumps(prose)).explain(*prose.clusters[0][:2]),
        # That of a model with a network does not pickle, unless its result has left the model behind.
        "explanation-with-model": given.explain(*given.clusters[0][:2]),
        "scores": scores,
        "summary": fastcoref.run_batch("inputs/texts.jsonl", "results", workers=1),
        "partition": fastcoref.partition([[0, 3, -4], [3, 0, 2], [-4, 2, 0]], must_link=[(1, 2)]),
        "affinity": fastcoref.affinity_propagation([[0, -1, -9], [-1, 0, -9], [-9, -9, 0]], -5),
        "component": spacy.blank("en").add_pipe("fastcoref", config={"keep_pronouns": True, "aliases": ALIASES}),
        "langchain": CoreferenceTransformer(max_characters=12),
        "llama-index": CoreferenceTransform(max_characters=12),
    }
    shutil.rmtree("results")
    os.remove("known.jsonl")
    os.remove("table.csv")
    for name, thing in things.items():
        write(path := Path(f"pickles/{name}.pickle"), pickle.dumps(thing))
        write_json(f"expected/pickles/{name}.json", observe.pickled(path, pickle.loads(path.read_bytes())))


def make_spacy():
    os.mkdir("spacy")
    nlp = spacy.blank("en")
    nlp.add_pipe("fastcoref", config={"aliases": ALIASES, "replace": ["pronouns", "speakers"], "min_probability": 0.5})
    nlp.to_disk("spacy/default")
    doc = nlp(first.TEXTS[1])
    spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_disk("spacy/doc.spacy")
    write_json("expected/spacy.json", {"default": first.doc(nlp(observe.ALIASED)), "doc": first.doc(doc)})


if __name__ == "__main__":
    os.chdir(HERE)
    if os.path.exists("expected"):
        sys.exit("these files are never regenerated")
    for step in (make_models, make_batches, make_pickles, make_spacy):
        step()
