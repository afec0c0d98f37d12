"""What is recorded of each stored thing, as JSON. ``make.py`` ran this under the release; the tests run it now.

Only the public interface is used. Whatever a later release may improve, such as a cluster's name, is left out.
"""

import inspect
import json
from pathlib import Path

import fastcoref

HERE = Path(__file__).parent
TEXTS = [json.loads(line)["text"] for line in (HERE / "inputs/texts.jsonl").read_text(encoding="utf-8").splitlines()]
PLAIN = "Maria oiled her bicycle."  # which any English model gets right


def fields(thing, names):
    return {name: getattr(thing, name) for name in names.split()}


def mention(one):
    probability = None if one.probability is None else round(one.probability, 4)
    return [one.start, one.end, one.tokens.start, one.tokens.stop, one.head, probability]


def cluster(one):
    return {"type": one.type, "mentions": [mention(each) for each in one]}


def result(one):
    return {"clusters": [cluster(each) for each in one.clusters], "notes": one.notes}


def document(one):
    return {**fields(one, "name text"), "words": list(one.words)}


def model(path):
    """A model file's answers for gold mentions, for mentions detected in tokens with trees, and for raw text."""
    annotated = list(fastcoref.read(HERE / "inputs/dev.conllu"))[:1]
    given, detected = fastcoref.load(path, mentions="gold", singletons=True), fastcoref.load(path, singletons=True)
    answers = {"gold": given.pipe(annotated), "detected": detected.pipe(annotated), "raw": detected.pipe(TEXTS[:3])}
    return {name: list(map(result, results)) for name, results in answers.items()}


def explanation(one):
    links = [
        [mention(link.mention), mention(link.antecedent), link.probability, bool(link.evidence)] for link in one.links
    ]
    return {"linked": one.linked, "links": links, "prints": bool(str(one))}


def scores(one):
    intervals = {name: [each.value, each.low <= each.high] for name, each in one.intervals().items()}
    return [dict(one), [(name, own["conll"]) for name, own in one.per_document()], intervals]


def whole_result(one):
    first, last = one.clusters[0][0], one.clusters[0][-1]
    edits = one.edits(min_probability=0.0)
    works = ["<html" in one.to_html(), bool(one.to_dict()["clusters"][0]["name"]), bool(repr(one)), bool(edits)]
    return [one.text, document(one.document), result(one), explanation(one.explain(first, last)), works]


def stored_document(one):
    """Its layers show in what a model makes of them, and its annotation in the score."""
    answer = fastcoref.load(HERE / "models/own-detector.model", singletons=True).resolve(one)
    return [document(one), result(answer), fastcoref.score([one], [answer])["conll"] if one.words else None]


def component(one):
    import spacy

    return [doc(one(spacy.blank("en")(text)))[:2] for text in TEXTS]


def doc(one):
    groups = {name: [[span.start, span.end] for span in group] for name, group in one.spans.items()}
    return [groups, one._.coref_clusters, one._.resolved_text]


# By the first word of a pickle's file name.
PICKLED = {
    "resolver": lambda one: list(map(result, one.pipe(TEXTS))),
    "result": whole_result,
    "document": stored_document,
    "cluster": lambda one: [cluster(one), one.name, one.to_dict()["name"]],
    "mention": lambda one: [mention(one), one.text],
    "explanation": explanation,
    "edit": lambda one: fields(one, "start end new_start new_end old new"),
    "scores": scores,
    "intervals": lambda one: {name: fields(each, "value low high") for name, each in one.items()},
    "summary": lambda one: [fields(one, "documents resumed failed noted tokens seconds"), one.failures_path.as_posix()],
    "partition": lambda one: [one.labels.tolist(), fields(one, "objective bound optimal constraints_added")],
    "affinity": lambda one: [one.labels.tolist(), one.exemplars.tolist(), one.n_iter, one.converged],
    "errors": lambda many: [[str(one), [name for name in ERRORS if isinstance(one, public(name))]] for one in many],
    "names": lambda one: {name: value is public(name) for name, value in one.items()},
    "component": component,
}
ERRORS = ["FastcorefError", "FastcorefWarning", "InputError", "LimitError", "ModelError", "UsageError"]


def public(name):
    return getattr(fastcoref, name)


def pickled(path, thing):
    return PICKLED[path.stem.partition("-")[0]](thing)


def batch(folder):
    """The records of all shards, in order. Where one shard ends and the next begins is free to change."""
    lines = [line for shard in sorted(folder.glob("*.jsonl")) for line in shard.read_bytes().splitlines()]
    records = map(json.loads, lines)
    return [record | {"resolved_text": True} if "resolved_text" in record else record for record in records]


def arguments(function):
    """Each argument's name, whether it can be given by position, and its default."""
    return [
        [each.name, each.kind is each.POSITIONAL_OR_KEYWORD, None if each.default is each.empty else repr(each.default)]
        for each in inspect.signature(function).parameters.values()
        if each.name != "self" and each.kind not in (each.VAR_KEYWORD, each.VAR_POSITIONAL)
    ]


def flags(command):
    """Each flag of a command, with its choices if it has any."""
    return {
        flag: list(getattr(option.type, "choices", ()))
        for option in command.params
        for flag in option.opts + option.secondary_opts
    }


def objects():
    """One of each kind of object that the interface hands out."""
    resolver = fastcoref.load()
    one = resolver.resolve(PLAIN)
    why = one.explain(*one.clusters[0][:2])
    scored = fastcoref.score(HERE / "inputs/dev.conllu", HERE / "inputs/dev.conllu")
    return {
        "Resolver": resolver,
        "Result": one,
        "Cluster": one.clusters[0],
        "Mention": one.clusters[0][0],
        "Document": one.document,
        "Edit": one.edits(min_probability=0.0)[0],
        "explanation": why,
        "link": why.links[0],
        "scores": scored,
        "interval": scored.intervals()["conll"],
        "partition": fastcoref.partition([[0, 1], [1, 0]]),
        "affinity": fastcoref.affinity_propagation([[0, -1], [-1, 0]], -5),
    }
