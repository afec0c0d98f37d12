"""How the files beside this one were made, by release f4e3cd3 with spaCy, Dask and PyTorch. Never run it again."""

import json  # noqa: I001 (the order is that of the release, whose modules have moved)
import os
import pickle
import random
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

import spacy

import fastcoref
from fastcoref.batch.folder import RunFolder
from fastcoref.cli import cli
from fastcoref.learn.neural.network import Sizes
from fastcoref.learn.systems import PUBLISHED

HERE = Path(__file__).resolve().parent

# Plain prose, with links that are hard enough for two models to differ on them.
TEXTS = [
    "Mary found a lamp in the old mill. She showed the lamp to John Okafor, and he sold it to the museum. The museum "
    "thanked him. Mr. Okafor gave his coat to Susan because she was cold. The sisters kept their boat.",
    "The council of Brindlewick met the owners of the ferry on Tuesday. They said that it had lost money since the "
    "bridge opened, and that the town should buy it. Ines Varga, the mayor, doubted this. She told Dr. Holm that her "
    "figures were old. The doctor, who chairs the harbour board, promised new ones by May. It was a long meeting.",
    "“I have lost my key,” said Tomás. “Did you take it, Oona?”\n\nOona looked at her brother and laughed. “You left "
    "it in the door,” she said. “We both saw it there.”\n\nThe boy went back to the house. Its door stood open, and "
    "his aunt’s dog lay across the step. He didn’t like the animal, and it knew that.",
    "Halden Instruments Corp bought a smaller rival last year. The company said the deal would double its sales, but "
    "analysts were wary of it. They noted that the firm had promised as much before. Halden's founder, Piet Aarden, "
    "told investors that they would see the gains soon, and that he would keep his shares until they did.",
    "Heat the oil in a pan and add the onions. When they are soft, stir in the rice and let it toast. Pour the stock "
    "over it a little at a time. This takes twenty minutes. Take the pan off the heat, cover it, and leave the dish "
    "to rest before you serve it.",
    "The geese reach the marsh before the wardens do. They feed on its banks until the frost drives them south. One "
    "warden has counted the birds for thirty years, and her daughter now helps her. She thinks that the flock is "
    "shrinking. Her mother says it only seems so, because the reeds hide them.",
]
PEOPLE = {
    ("she", "her", "her"): ["Mary", "Susan", "Linda", "Anna Berg", "Ruth Adler"],
    ("he", "him", "his"): ["John", "Peter", "Robert", "Paul Moreau", "David Stone"],
}
GROUPS = ["sisters", "farmers", "sailors"]
THINGS = ["lamp", "boat", "coat", "clock", "book", "table", "bicycle", "letter", "hammer", "basket"]
VERBS = ["found", "sold", "bought", "painted", "kept", "oiled"]
GIVING, MEETING = ["showed", "gave", "sent"], ["thanked", "met", "called"]


class Story:
    """Sentences with trees and entities, in CoNLL-U. A pronoun is for the latest entity that it fits."""

    def __init__(self, seed):
        self.random, self.seed = random.Random(seed), seed
        self.cast = {name: forms for forms, names in PEOPLE.items() for name in self.random.sample(names, 2)}
        self.cast[self.random.choice(GROUPS)] = ("they", "them", "their")
        self.things = self.random.sample(THINGS, 4)
        self.numbers, self.latest, self.rows = {}, {}, []

    def word(self, form, upos, xpos, head, relation):
        """The head is a distance, or None for the verb."""
        self.rows.append([form, upos, xpos, head if head is None else len(self.rows) + head + 1, relation, ""])

    def mark(self, entity, kind, start, head):
        label = f"e{self.seed * 100 + self.numbers.setdefault(entity, len(self.numbers))}"
        self.rows[start][5] = f"({label}-{kind}-{head}" + self.rows[start][5]
        self.rows[-1][5] += ")" if start == len(self.rows) - 1 else f"{label})"

    def person(self, name, relation):
        start, forms = len(self.rows), self.cast[name]
        if self.latest.get(forms) == name and self.random.random() < 0.7:
            self.word(forms[relation != "nsubj"], "PRON", "PRP", None, relation)
        elif name in GROUPS:
            self.word("the", "DET", "DT", 1, "det")
            self.word(name, "NOUN", "NNS", None, relation)
        else:
            first, *rest = name.split()
            self.word(first, "PROPN", "NNP", None, relation)
            for surname in rest if name not in self.numbers else ():
                self.word(surname, "PROPN", "NNP", -1, "flat")
        self.mark(name, "person", start, 2 if self.rows[-1][2] == "NNS" else 1)
        self.latest[forms] = name

    def thing(self, owner):
        start, name = len(self.rows), self.random.choice(self.things)
        if self.latest.get("it") == name and self.random.random() < 0.7:
            self.word("it", "PRON", "PRP", None, "obj")
        else:
            if self.random.random() < 0.3:
                self.word(self.cast[owner][2], "PRON", "PRP$", 1, "nmod:poss")
                self.mark(owner, "person", start, 1)
            else:
                self.word("the" if name in self.numbers else "a", "DET", "DT", 1, "det")
            self.word(name, "NOUN", "NN", None, "obj")
        self.mark(name, "object", start, len(self.rows) - start)
        self.latest["it"] = name

    def sentence(self):
        self.rows = []
        subject, other = self.random.sample(list(self.cast), 2)
        verb = self.random.choice(VERBS + GIVING + MEETING)
        self.person(subject, "nsubj")
        self.word(verb, "VERB", "VBD", None, "root")
        root = len(self.rows)
        if verb in MEETING:
            self.person(other, "obj")
        else:
            self.thing(subject)
        if verb in GIVING:
            self.word("to", "ADP", "IN", 2 if other in GROUPS else 1, "case")
            marker = self.rows[-1]
            self.person(other, "obl")
            marker[3] = next(number for number, row in enumerate(self.rows, 1) if row[4] == "obl")
        self.word(".", "PUNCT", ".", None, "punct")
        self.rows[0][0] = self.rows[0][0].capitalize()
        for number, (form, upos, xpos, head, relation, marks) in enumerate(self.rows, 1):
            parent = 0 if number == root else head or root
            misc = [f"Entity={marks}"] * bool(marks) + ["SpaceAfter=No"] * (number == len(self.rows) - 1)
            yield f"{number}\t{form}\t_\t{upos}\t{xpos}\t_\t{parent}\t{relation}\t_\t{'|'.join(misc) or '_'}\n"

    def conllu(self):
        header = f"# newdoc id = story-{self.seed}\n# global.Entity = eid-etype-head-other\n"
        return header + "".join("".join(self.sentence()) + "\n" for _ in range(14))


def write(path, content):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())


def write_json(path, value):
    write(path, json.dumps(value, ensure_ascii=False, separators=(",", ":")) + "\n")


def make_inputs():
    write("inputs/train.conllu", "".join(Story(seed).conllu() for seed in range(1, 25)))
    write("inputs/dev.conllu", "".join(Story(seed).conllu() for seed in range(25, 28)))
    write("inputs/texts.jsonl", "".join(json.dumps({"id": i, "text": text}) + "\n" for i, text in enumerate(TEXTS)))
    words = sorted({word.lower() for document in fastcoref.read("inputs/train.conllu") for word in document.words})
    draw = partial(random.Random(0).gauss, 0, 1)
    write("inputs/words.vec", "".join(f"{word} {' '.join(f'{draw():.2f}' for _ in range(16))}\n" for word in words))


def make_models():
    os.mkdir("models")
    train = partial(fastcoref.train, train="inputs/train.conllu", dev="inputs/dev.conllu")
    small = partial(Sizes, spelling_rows=509, spelling=16, token=32, state=32, key=16, word=32, mention=32, link=16)
    with patch("fastcoref.learn.neural.training.Sizes", small):
        train("default", epochs=60, vectors="inputs/words.vec").save("models/neural.model")
    for system in PUBLISHED:
        train(system).save(f"models/{system}.model")
    train("mention-ranking", features="full", anaphoricity="pipeline").save("models/pipeline.model")
    train("affinity", preference="anaphoricity").save("models/preference.model")
    train("best-first", features="full", detector="models/neural.model").save("models/own-detector.model")
    for path in [*Path("models").iterdir(), *(HERE.parent.parent / "cases").glob("*-0.1.model")]:
        write_json(f"expected/models/{path.stem}.json", observe.model(path))


def command(*arguments):
    cli.main(list(arguments), standalone_mode=False)


def make_batches():
    """Each run is stopped by Ctrl-C after two shards, of one document each."""
    commit = RunFolder.commit

    def commit_and_stop(folder, *shard):
        commit(folder, *shard)
        if len(list(folder.path.glob("*.jsonl"))) == 2:
            raise KeyboardInterrupt

    runs = {
        "default": [],
        "default-with-options": ["--singletons", "--link-bias", "0.5"],
        "default-resolved": ["--to", "resolved"],
        "neural": ["--model", "models/neural.model"],
        "shipped-detector": ["--model", "models/cluster-ranking.model"],
        "own-detector": ["--model", "models/own-detector.model"],
    }
    for name, options in runs.items():
        arguments = ["batch", "inputs/texts.jsonl", "--workers", "1", *options]
        with (
            patch("fastcoref.batch.driver.shard_size", lambda _: 0),
            patch.object(RunFolder, "commit", commit_and_stop),
        ):
            command(*arguments, "-o", f"batches/{name}")
        command(*arguments, "-o", shutil.copytree(f"batches/{name}", "finished"))
        write(
            f"expected/batches/{name}.jsonl", b"".join(map(Path.read_bytes, sorted(Path("finished").glob("*.jsonl"))))
        )
        shutil.rmtree("finished")
    write_json("batches/options.json", runs)


def raised(mistake):
    try:
        mistake()
    except fastcoref.FastcorefError as error:
        return error.with_traceback(None)
    raise AssertionError


def make_pickles():
    from fastcoref.errors import MissingDependencyError, SolverError

    load, key = fastcoref.load, list(fastcoref.read("inputs/dev.conllu"))
    result = fastcoref.resolve(TEXTS[0])
    cluster = result.clusters[0]
    assert cluster.name == "Mary"
    classic = load("models/best-first.model", mentions="gold").resolve(key[0])
    scores = fastcoref.score(key, load("models/ilp.model").pipe(key))
    summary = fastcoref.run_batch("inputs/texts.jsonl", "results", workers=1)
    shutil.rmtree("results")
    write("gaps.conllu", GAPS)
    things = {
        "resolver-default": load(),
        "resolver-default-with-options": load(singletons=True, link_bias=-1.0),
        "resolver-neural": load("models/neural.model"),
        "resolver-shipped-detector": load("models/ilp.model", solver="highs", time_limit=60.0, agreement=True),
        "resolver-trained": fastcoref.train("mention-pair", key),
        "result-text": result,
        "result-singletons": fastcoref.resolve(TEXTS[2], singletons=True),
        "result-annotated": classic,
        "document-raw": next(fastcoref.read("inputs/texts.jsonl")),
        "document-annotated": key[0],
        "document-discontinuous": next(fastcoref.read("gaps.conllu")),
        "document-tokens": fastcoref.Document.from_tokens([["Mary", "met", "John"]], "t", [(0, 1), (2, 3)], ["Ann"]),
        "cluster": cluster,
        "mention": cluster[1],
        # That of a neural model does not pickle, unless its result has left the model behind.
        "explanation-without-model": pickle.loads(pickle.dumps(result)).explain(cluster[0], cluster[1]),
        "explanation-with-model": classic.explain(classic.clusters[0][0], classic.clusters[0][-1]),
        "edit": result.edits()[0],
        "scores": scores,
        "intervals": scores.intervals(),
        "summary": summary,
        "partition": fastcoref.partition([[0, 3, -4], [3, 0, 2], [-4, 2, 0]]),
        "affinity": fastcoref.affinity_propagation([[0, -1, -9], [-1, 0, -9], [-9, -9, 0]], -5),
        "errors": [
            raised(lambda: list(fastcoref.read("missing.txt"))),
            raised(lambda: load(link_bias="high")),
            raised(lambda: load("missing.model")),
            *(kind("a message") for kind in (fastcoref.FastcorefError, fastcoref.FastcorefWarning)),
            *(kind("a message") for kind in (fastcoref.LimitError, MissingDependencyError, SolverError)),
        ],
        "names": {name: getattr(fastcoref, name) for name in fastcoref.__all__ if name != "__version__"},
        "component": spacy.blank("en").add_pipe("fastcoref", config={"link_bias": 0.5}),
    }
    os.remove("gaps.conllu")
    for name, thing in things.items():
        write(path := Path(f"pickles/{name}.pickle"), pickle.dumps(thing))
        write_json(f"expected/pickles/{name}.json", observe.pickled(path, pickle.loads(path.read_bytes())))


GAPS = """\
# newdoc id = gaps
# global.Entity = eid-etype-head-other
1\tA\t_\tDET\tDT\t_\t2\tdet\t_\tEntity=(e1[1/2]-person-2
2\tman\t_\tNOUN\tNN\t_\t3\tnsubj\t_\tEntity=e1[1/2])
3\tcame\t_\tVERB\tVBD\t_\t0\troot\t_\t_
4\tfrom\t_\tADP\tIN\t_\t5\tcase\t_\tEntity=(e1[2/2]-person-2
5\tOslo\t_\tPROPN\tNNP\t_\t2\tnmod\t_\tEntity=(e2-place-1)e1[2/2])

1\tHe\t_\tPRON\tPRP\t_\t2\tnsubj\t_\tEntity=(e1-person-1)
2\tleft\t_\tVERB\tVBD\t_\t0\troot\t_\t_

"""


def make_spacy():
    os.mkdir("spacy")
    expected = {}
    for name, config, text in (
        ("neural", {"model": "models/neural.model", "keep_pronouns": True}, "Mary found a lamp. She sold the lamp."),
        ("default", {}, observe.PLAIN),
    ):
        nlp = spacy.blank("en")
        nlp.add_pipe("fastcoref", config=config)
        nlp.to_disk(f"spacy/{name}")
        expected[name] = [text, observe.doc(nlp(text))]
    doc = nlp(TEXTS[1])
    spacy.tokens.DocBin(docs=[doc], store_user_data=True).to_disk("spacy/doc.spacy")
    write_json("expected/spacy.json", {**expected, "doc": observe.doc(doc)})


def make_surface():
    """The members are those that the release's docs name, and an interval's."""
    members = {
        "Resolver": "resolve pipe save",
        "Result": "clusters text document notes to_dict to_html resolved_text edits explain",
        "Cluster": "name type to_dict",
        "Mention": "start end text tokens head probability to_dict",
        "Document": "name words text from_tokens",
        "Edit": "start end new_start new_end old new",
        "explanation": "linked links",
        "link": "mention antecedent probability evidence",
        "scores": "per_document intervals",
        "interval": "value low high",
        "summary": "documents resumed failed noted tokens seconds failures_path",
        "partition": "labels objective bound optimal constraints_added",
        "affinity": "labels exemplars n_iter converged",
    }
    objects = observe.objects() | {"summary": pickle.loads(Path("pickles/summary.pickle").read_bytes())}
    names = {name: getattr(fastcoref, name) for name in fastcoref.__all__}
    names |= {f"{kind}.{name}": getattr(objects[kind], name) for kind in members for name in members[kind].split()}
    surface = {
        "names": {
            name: observe.arguments(value) if callable(value) and not isinstance(value, type) else None
            for name, value in names.items()
        },
        "options": vars(fastcoref.load()._options),
        "commands": {name: observe.flags(cli.get_command(None, name)) for name in cli.list_commands(None)},
        "spacy": spacy.Language.get_factory_meta("fastcoref").default_config,
    }
    write_json("expected/surface.json", surface)


def run_program():
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run([sys.executable, HERE / "program.py"], cwd=folder, stdout=subprocess.PIPE, check=True)
    write("expected/program.txt", done.stdout)


if __name__ == "__main__":
    os.chdir(HERE)
    if os.path.exists("expected"):
        sys.exit("these files are never regenerated")
    make_inputs()
    import observe  # reads the inputs

    for step in (make_models, make_batches, make_pickles, make_spacy, make_surface, run_program):
        step()
