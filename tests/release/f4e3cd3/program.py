"""A user's program that uses every public name, argument and flag of the release. It printed ``expected/program.txt``.

Run it in an empty folder. It prints only what later releases must print too: exact clusters come from the frozen
models, and the default model gets only the plainest prose.
"""

import json
import pickle
import shutil
import subprocess
import sys
import warnings
from pathlib import Path

import spacy
from distributed import LocalCluster

import fastcoref
from fastcoref import (
    Cluster,
    Document,
    Edit,
    FastcorefError,
    FastcorefWarning,
    InputError,
    LimitError,
    Mention,
    ModelError,
    Resolver,
    Result,
    UsageError,
)

PLAIN = "Maria oiled her bicycle."
STORY = "Mary found a lamp. She showed the lamp to John. He thanked her."
NEURAL, CLASSIC, ILP = "models/neural.model", "models/own-detector.model", "models/ilp.model"
TRAIN, DEV = "inputs/train.conllu", "inputs/dev.conllu"


def texts(result):
    return [[mention.text for mention in cluster] for cluster in result.clusters]


def records(folder):
    return [json.loads(line) for shard in sorted(Path(folder).glob("*.jsonl")) for line in lines(shard)]


def lines(path):
    return Path(path).read_text(encoding="utf-8").splitlines()


def only(mapping, keys):
    """A later release may add keys."""
    return {key: mapping[key] for key in keys.split()}


def resolving():
    print(isinstance(fastcoref.__version__, str))
    print(texts(fastcoref.resolve(PLAIN)), texts(fastcoref.resolve(text_or_document=PLAIN, singletons=False)))
    print(texts(fastcoref.load().resolve(PLAIN)), texts(fastcoref.load(name_or_path="default").resolve(PLAIN)))
    resolver = fastcoref.load(Path(NEURAL), mentions="detect", singletons=True, link_bias=0.5)
    print(isinstance(resolver, Resolver), texts(resolver.resolve(text_or_document=STORY)))
    print([texts(result) for result in resolver.pipe(iterable=iter([STORY, ""]))])
    print(texts(fastcoref.load(NEURAL, link_bias=-1000).resolve(STORY)))
    resolver.save(path="copy.model")
    print(
        texts(fastcoref.load("copy.model").resolve(STORY)), texts(pickle.loads(pickle.dumps(resolver)).resolve(STORY))
    )
    for decoder in ("closest-first", "best-first", "threshold", "affinity", "ilp"):
        print(decoder, texts(fastcoref.load(ILP, decoder=decoder).resolve(STORY)))
    for solver in ("auto", "highs"):
        print(solver, texts(fastcoref.load(ILP, solver=solver, time_limit=60.0, agreement=True).resolve(STORY)))


def results():
    result = fastcoref.load(NEURAL).resolve(STORY)
    cluster = result.clusters[0]
    print(isinstance(result, Result), isinstance(cluster, Cluster), isinstance(cluster[0], Mention))
    print(result.text, list(result.notes), result.document.name, list(result.document.words))
    print(cluster.name, cluster.type, len(cluster), only(cluster.to_dict(), "name type"))
    for mention in cluster:
        probability = mention.probability and round(mention.probability, 2)
        print(mention.start, mention.end, mention.text, mention.tokens, mention.head, probability)
    print(only(cluster.to_dict()["mentions"][0], "start end text head probability"), cluster[1].to_dict()["text"])
    print(only(result.to_dict(), "id text notes"), len(result.to_dict()["clusters"]))
    why = result.explain(mention_a=cluster[0], mention_b=(cluster[1].start, cluster[1].end))
    print(why.linked, "Mary" in str(why), result.explain(cluster[0], result.clusters[1][0]).linked)
    for link in why.links:
        print(link.mention.text, link.antecedent.text, round(link.probability, 2), isinstance(link.evidence[0], str))
    key = next(fastcoref.read(DEV))
    print("<html" in result.to_html(), "<html" in fastcoref.load(NEURAL).resolve(key).to_html(key=key))
    print(result.resolved_text(min_probability=0))
    print(result.resolved_text(keep_pronouns=True, min_probability=0.0))
    print(result.edits(keep_pronouns=False, min_probability=1.0), len(result.edits(min_probability=0)))
    plain = fastcoref.resolve(PLAIN)
    print(plain.resolved_text(), [edit.new for edit in plain.edits()])


def replacing():
    print(fastcoref.replace_pronouns(PLAIN, fastcoref.resolve(PLAIN).clusters))
    print(fastcoref.replace_pronouns(text="Peter left. He ran.", clusters=[[(0, 5), (12, 14)]], keep_pronouns=True))
    for edit in fastcoref.pronoun_edits(text="Peter left. He ran.", clusters=[{(0, 5), (12, 14)}], keep_pronouns=False):
        print(isinstance(edit, Edit), edit.start, edit.end, edit.old, edit.new_start, edit.new_end, edit.new)


def documents():
    for document in fastcoref.read(path="notes.jsonl", format="jsonl", text_field="body"):
        print(isinstance(document, Document), document.name, document.text, list(document.words))
    print([(document.name, len(document.words)) for document in fastcoref.read([DEV, "stor*.txt"])])
    document = Document.from_tokens(
        sentences=[["Mary", "found", "a", "lamp", "."], ["She", "sold", "the", "lamp", "."]],
        name="tokens",
        mentions=[(0, 1), (2, 4), (5, 6), (7, 9)],
        speakers=["Ann", "Ann"],
    )
    result = fastcoref.load(NEURAL, mentions="gold").resolve(document)
    print(document.name, [[mention.tokens for mention in cluster] for cluster in result.clusters])


def scoring():
    key = list(fastcoref.read(DEV))
    scores = fastcoref.score(key, fastcoref.load(CLASSIC).pipe(key))
    for metric in ("muc", "b3", "ceafm", "ceafe", "blanc", "lea", "mentions"):
        print(metric, *(f"{scores[metric][measure]:.4f}" for measure in ("recall", "precision", "f1")))
    print(f"{json.loads(json.dumps(dict(scores)))['conll']:.4f}", "MUC" in str(scores))
    print([(name, f"{own['conll']:.4f}") for name, own in scores.per_document()])
    response = list(fastcoref.load(NEURAL, link_bias=-6).pipe(key))
    other = fastcoref.score(key=DEV, response=response, match="head", singletons=False, text_field="text")
    for intervals in (other.intervals(), other.intervals(baseline=scores, samples=50, seed=1)):
        interval = intervals["conll"]
        print(f"{interval.value:.4f}", interval.low <= interval.high)


def training():
    key = list(fastcoref.read(DEV))
    for resolver in (
        fastcoref.train(system="affinity", train=TRAIN, dev=DEV, preference="gamma", tune="muc", progress=True),
        fastcoref.train("mention-ranking", key, features="full", anaphoricity="pipeline", tune="none", detector=NEURAL),
        fastcoref.train("default", key, key, epochs=1, seed=1, vectors="inputs/words.vec", language="words.json"),
    ):
        resolver.save("trained.model")
        print(isinstance(resolver, Resolver), fastcoref.load("trained.model").resolve(PLAIN).text)


def batches(scheduler):
    summary = fastcoref.run_batch("plain.txt", "run-1", workers=1)
    print(summary.documents, summary.failed, [record["clusters"] for record in records("run-1")])
    for where in ({"workers": 1, "restart": True}, {"scheduler": scheduler, "restart": False}):
        summary = fastcoref.run_batch(
            inputs=["notes.jsonl", "broken.jsonl"],
            output="run-2",
            resolver=fastcoref.load(NEURAL),
            timeout=200,
            progress=True,
            input_format="jsonl",
            output_format="resolved",
            text_field="body",
            keep_pronouns=True,
            min_probability=0.1,
            **where,
        )
        print(summary.documents, summary.resumed, summary.failed, summary.noted, summary.tokens, summary.seconds > 0)
    print([only(record, "id body clusters resolved_text") for record in records("run-2")])
    print([only(json.loads(line), "path line id kind") for line in lines(summary.failures_path)])


def matrices():
    weights = [[0, 3, -4, -1], [3, 0, 2, -1], [-4, 2, 0, 1], [-1, -1, 1, 0]]
    for found in (
        fastcoref.partition(weights),
        fastcoref.partition(weights=weights, solver="highs", time_limit=60, must_link=[(1, 2)], cannot_link=[(2, 3)]),
    ):
        print(
            found.labels.tolist(), f"{found.objective:g} {found.bound:g}", found.optimal, found.constraints_added >= 0
        )
    points = [0, 0.4, 1, 10, 10.4, 11]
    found = fastcoref.affinity_propagation(
        similarity=[[-abs(one - other) for other in points] for one in points],
        preference=-5,
        damping=0.6,
        max_iter=300,
        convergence_iter=20,
        must_link=[(0, 1)],
        cannot_link=[(2, 3)],
    )
    print(found.labels.tolist(), found.exemplars.tolist(), 0 < found.n_iter <= 300, found.converged)


def errors():
    for kind, mistake in (
        (InputError, lambda: list(fastcoref.read("missing.txt"))),
        (LimitError, lambda: Document.from_tokens([["a" * 1_000_000] * 10_000])),
        (UsageError, lambda: fastcoref.load(link_bias="high")),
        (ModelError, lambda: fastcoref.load("plain.txt")),
    ):
        try:
            mistake()
        except kind as error:
            print(kind.__name__, isinstance(error, FastcorefError), isinstance(error, InputError))
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fastcoref.train("best-first", [DEV, "plain.txt"], tune="none")
    print(any(issubclass(warning.category, FastcorefWarning) for warning in caught))


def in_spacy():
    every_key = {"model": NEURAL, "singletons": True, "link_bias": 0.5, "keep_pronouns": True, "min_probability": 0.1}
    for text, config in ((PLAIN, {}), (STORY, every_key)):
        nlp = spacy.blank("en")
        nlp.add_pipe("fastcoref", config=config)
        doc = nlp(text)
        print(list(doc.spans["coref_clusters_1"]), doc._.coref_clusters, doc._.resolved_text)


def shell(command, stdin=""):
    done = subprocess.run(
        [sys.executable, "-m", "fastcoref", *command.split()], input=stdin, capture_output=True, encoding="utf-8"
    )
    print(command.split()[0], "exits with", done.returncode)
    sys.stderr.write(done.stderr)
    return done.stdout


def commands(scheduler):
    print(fastcoref.__version__ in shell("--version"), "resolve" in shell("--help"), "--model" in shell("resolve -h"))
    print(shell("resolve", json.dumps({"id": 1, "text": PLAIN})))
    print(shell("resolve - --model default --to resolved", PLAIN))
    print(shell(f"resolve story.txt --model {NEURAL} --to resolved --keep-pronouns --min-probability 0"))
    print(shell(f"resolve notes.jsonl --model {NEURAL} --from jsonl --text-field body --singletons --link-bias 0.5"))
    print("[Mary]1" in shell(f"resolve story.txt --model {NEURAL} --to text --mentions detect"))
    shell(f"resolve {DEV} --model {NEURAL} --to html --key {DEV} --output page.html")
    print("<html" in Path("page.html").read_text(encoding="utf-8"))
    ilp = f"--model {ILP} --mentions gold --no-singletons --decoder ilp --solver highs --time-limit 60 --agreement"
    shell(f"resolve {DEV} {ilp} -o response.conllu")
    shell("resolve missing.txt")
    shell("resolve plain.txt --decoder nonsense")

    shell(f"batch {DEV} {ilp} -o run-3 --workers 1 --timeout 200 --restart")
    print(f"{fastcoref.score('response.conllu', 'run-3')['conll']:.4f}")
    style = "--from jsonl --text-field body --to resolved --keep-pronouns --min-probability 0.1"
    shell(
        f"batch notes.jsonl --output run-4 --scheduler {scheduler} --model {NEURAL} --singletons --link-bias 1 {style}"
    )
    print([only(record, "id clusters resolved_text") for record in records("run-4")])

    for format in ("conllu", "conll2012", "semeval", "jsonl"):
        shell(f"convert {DEV} --to {format} -o key.{format}")
        print(f"{fastcoref.score(DEV, f'key.{format}')['conll']:.4f}")
    shell("convert notes.jsonl --from jsonl --text-field body --to text --output notes.txt")
    print(lines("notes.txt")[0])

    print("MUC" in shell(f"score {DEV} response.conllu --match exact --singletons"))
    more = "--match head --no-singletons --per-document --bootstrap --against key.conllu --text-field text --json"
    scores = json.loads(shell(f"score {DEV} response.conllu {more}"))
    print(f"{scores['conll']:.4f} {scores['muc']['f1']:.4f}", len(scores["documents"]))
    print("conll" in scores["intervals"], "conll" in scores["gains"])

    shell(f"train affinity --train {TRAIN} --train {DEV} --dev {DEV} --preference gamma --tune b3 -o a.model")
    shell(f"train cluster-ranking --train {DEV} --features soon --anaphoricity joint --detector {NEURAL} -o b.model")
    start = "--vectors inputs/words.vec --language words.json"
    shell(f"train default --train {DEV} --dev {DEV} --epochs 1 --seed 2 {start} --output c.model")
    print([fastcoref.load(f"{name}.model").resolve(PLAIN).text for name in "abc"])
    print(fastcoref.__version__ in shell("info"), "cluster-ranking" in shell("info b.model"))


def main():
    for folder in ("inputs", "models"):
        shutil.copytree(Path(__file__).parent / folder, folder)
    for name, content in {
        "plain.txt": PLAIN,
        "story.txt": STORY,
        "notes.jsonl": json.dumps({"id": "n1", "body": STORY}) + "\n",
        "broken.jsonl": json.dumps({"id": "n2", "title": "No body"}) + "\n",
        "words.json": json.dumps({"name": "Toy", "pronouns": {"masculine": ["he"], "feminine": ["she"]}}),
    }.items():
        Path(name).write_bytes(content.encode())
    for part in (resolving, results, replacing, documents, scoring, training, matrices, errors, in_spacy):
        print(f"# {part.__name__}")
        part()
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as cluster:
        for part in (batches, commands):
            print(f"# {part.__name__}")
            part(cluster.scheduler_address)


if __name__ == "__main__":
    main()
