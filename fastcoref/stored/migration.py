"""From the objects in the pickles of releases f4e3cd3 and be46cba to the plain data of version 1.

A private object arrives as a bag, or as an instance of a live class with its old attributes. So only ``vars`` and a
tuple's positions are read here.
"""

from functools import partial
from typing import Any

import numpy as np

from fastcoref.analysis.explanation import Link
from fastcoref.core.editor import Evidence
from fastcoref.core.facts import Facts, Grade, Name
from fastcoref.models.classic.design import Design
from fastcoref.models.classic.model import LinearModel
from fastcoref.stored import Plain, forms, restore

_GIVEN = "given: by must_link, a known cluster or the aliases"
_NO_TOKENS = np.zeros(0, dtype=np.int32)
_NO_MARKS = {"labels": {}, "false_pronouns": _NO_TOKENS, "inert": _NO_TOKENS, "doubtful_addressees": frozenset()}


def _plain(bag: object) -> Any:
    return None if bag is None else dict(vars(bag))


def _clustering(bag: object) -> Plain:
    old = _plain(bag)
    rivals = _plain(old.get("rivals"))
    return old | {
        "mentions": _plain(old["mentions"]),
        "irregular": [{"dependencies": ()} | _plain(mention) for mention in old["irregular"]],
        "naming": _plain(old.get("naming")),
        "rivals": rivals and rivals | {"mentions": _plain(rivals["mentions"])},
        "constraints": _plain(old.get("constraints")),
    }


def _document(old: Plain) -> Plain:
    plain = {name: value for name, value in old.items() if name != "facts"}
    if "_offsets" in getattr(old["words"], "__dict__", ()):  # they are cut from the text
        del plain["words"]
    return plain | {
        "gold": None if old["gold"] is None else _clustering(old["gold"]),
        "source": old["source"] and {"in_dialect": False} | _plain(old["source"]),
        "given_turns": old.get("given_turns") and list(map(tuple, old["given_turns"])),
        "layout": _plain(old.get("layout")),
        "known": _plain(old.get("known")),
    }


def _table(bag: object) -> Any:
    """It kept a document only where that had speakers. Mentions that shared it share the new one."""
    old = vars(bag)
    if "migrated" not in old:
        document = {"name": "", "text": old["text"], "offsets": old["offsets"]}
        if old.get("turns"):
            spoken = vars(old["turns"])["_document"]
            document |= {name: getattr(spoken, name) for name in ("sentence_starts", "speakers", "addressees")}
            document["layout"] = spoken.layout and forms.LAYOUT.pack(spoken.layout)
        else:
            document["sentence_starts"] = np.array([0, len(old["offsets"])], dtype=np.int32)
            if shown := old.get("_shown"):
                document["layout"] = _NO_MARKS | {"shown": shown, "reading": shown}
        old["migrated"] = restore(1, "table", {"document": document, "clustering": _clustering(old["clustering"])})
    return old["migrated"]


def _cluster(old: Plain) -> Plain:
    places = zip(*[(mention._index, mention.start, mention.end) for mention in old["_mentions"]], strict=True)
    return {"table": old["_mentions"][0]._table, "places": tuple(places), "name": old["_name"]}


def _result(old: Plain) -> Plain:
    clustering, story = _clustering(old["_clustering"]), _plain(old.get("_story"))
    dialogue = None
    if story:  # its people were rows of the mentions
        spans = np.vstack([np.column_stack([clustering["mentions"][end] for end in ("starts", "ends")]), [-1, -1]])
        names = ("mention", "name", "aliases", "pronouns", "is_narrator")
        dialogue = {role: spans[story[role]].astype(np.int32) for role in ("speakers", "addressees")} | {
            "spans": np.column_stack([story["starts"], story["ends"]]),
            "probabilities": story["probabilities"],
            "cast": [dict(zip(names, member, strict=True)) for member in story["cast"]],
        }
    return {
        "document": old["document"],
        "clustering": clustering,
        "singletons": old["_singletons"],
        "dialogue": dialogue,
    }


def _options(bag: object) -> Plain:
    old = {"device": "cpu"} | _plain(bag)
    aliases = _plain(old.get("aliases"))
    return old | {"aliases": aliases and {"entities": aliases["_entities"], "longest": aliases["_longest"]}}


def _restore(model: object, options: object) -> Any:
    """What the pickle of a resolver calls."""
    model = model if isinstance(model, str) else _plain(model)
    return restore(1, "Resolver", {"model": model, "options": _options(options), "path": None})


def _facts(bag: object) -> Facts:
    old = vars(bag)
    grades = (Grade(*name[2]) if isinstance(name[2], tuple) else Grade(name[2]) for name in old["_names"])
    names = [Name(name[0], name[1], grade, name[3]) for name, grade in zip(old["_names"], grades, strict=True)]
    return Facts(forms.KNOWN.unpack(_plain(old["_known"])), names, old["_shown"])


def _reasons(old: Any, mention: int) -> list[str]:
    """A link held a call of its classic model, inside one for each correction of that model's answer."""
    if isinstance(old.args[0], partial):
        inner, origins, corrected = old.args
        if isinstance(corrected, dict) and mention in corrected:
            return [corrected[mention][0]]
        if not isinstance(corrected, dict) and corrected[mention]:
            return [_GIVEN]
        return [] if origins[mention] < 0 else _reasons(inner, int(origins[mention]))
    (document, given, options), model = old.args, _plain(old.func.__self__)
    mentions = None if given is None else forms.MENTIONS.unpack(_plain(given))
    linear = LinearModel(**model | {"design": Design(**_plain(model["design"]))})
    return linear.evidence(document, mentions, forms.OPTIONS.unpack(_options(options)), mention)


def _evidence(old: Plain) -> Evidence | None:
    if "evidence" in old:  # it had been read
        return lambda _: old["evidence"]
    return old["_evidence"] and partial(_reasons, old["_evidence"])


_TO_VERSION_1 = {
    "Cluster": _cluster,
    "Document": _document,
    "Mention": lambda old: {"table": _table(old["_table"]), "place": (old["_index"], old["start"], old["end"])},
    "Result": _result,
    "Scores": lambda old: {name: value for name, value in old.items() if name != "_figures"},
    "Summary": lambda old: {"new": (), "changed": (), "gone": ()} | old,
}


def migrated(kind: str, state: Any) -> Any:
    old = state[1] if isinstance(state, tuple) else state  # that of a class with slots is a pair
    if kind == "Link":  # plain data would need its evidence now, and that runs the model
        return Link(old["mention"], old["antecedent"], _evidence(old))
    thing = restore(1, kind, _TO_VERSION_1.get(kind, dict)(old))
    if old.get("facts"):  # only in the document that a link holds for its model
        vars(thing)["facts"] = _facts(old["facts"])
    return thing
