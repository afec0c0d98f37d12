"""Each kind of stored thing as plain data, and back. Users' files hold these keys.

Plain data is builtins and numpy arrays. It may hold other stored things, which pickle then keeps shared.
To change a form, raise ``VERSION`` and have ``from_plain`` bring the earlier forms up to it.
"""

import copyreg
from collections.abc import Callable
from functools import partial
from itertools import repeat, starmap
from pathlib import Path
from typing import Any

import numpy as np

from fastcoref._ext.neural import profiles
from fastcoref.analysis.chunks import Chunk
from fastcoref.analysis.entities import Cluster, Mention, MentionTable
from fastcoref.analysis.explanation import Link
from fastcoref.conversation import Conversation, Turn
from fastcoref.core.calibration import Calibration, upgraded
from fastcoref.core.clustering import Clustering, IrregularMention, Mentions, Rivals, Split
from fastcoref.core.constraints import Constraints
from fastcoref.core.dialogue import Dialogue, Part
from fastcoref.core.document import Document, GivenTurn, Layout, Source, TextWords
from fastcoref.core.errors import FastcorefError
from fastcoref.core.known import Known
from fastcoref.core.outline import Outline
from fastcoref.io.formats.json_values import Numeral
from fastcoref.models.base import ModelRecord, Options
from fastcoref.models.registry import from_record, lasting_name, load_model, successor
from fastcoref.resolver import Resolver
from fastcoref.result import Result
from fastcoref.stored import VERSION, Plain, reduced
from fastcoref.stored.old_names import present
from fastcoref.text.aliases import Aliases


class Form:
    """The attributes that are stored, and what builds the object from them. Those that are None are left out.

    ``inner`` has the form of each attribute that is not plain as it stands.
    """

    def __init__(self, build: Callable[..., Any], names: str, **inner: "Form") -> None:
        self.build, self.names, self._inner = build, (*names.split(), *inner), inner
        self._blank = dict.fromkeys(self.names)

    def pack(self, thing: Any) -> Any:
        plain = {name: value for name in self.names if (value := getattr(thing, name)) is not None}
        for name, form in self._inner.items():
            if name in plain:
                plain[name] = form.pack(plain[name])
        return plain

    def unpack(self, plain: Any) -> Any:
        values = self._blank | plain
        for name, form in self._inner.items():
            if values[name] is not None:
                values[name] = form.unpack(values[name])
        return self.build(**values)


class Custom(Form):
    def __init__(self, pack: Callable[[Any], Any], unpack: Callable[[Any], Any]) -> None:
        vars(self).update(pack=pack, unpack=unpack)


def _each(form: Form, container: type = list) -> Form:
    return Custom(lambda things: list(map(form.pack, things)), lambda plain: container(map(form.unpack, plain)))


def _public(name: str, names: str, **inner: Form) -> Form:
    """Its class is imported on use: the solvers are slow to import."""
    return Form(lambda **values: present(name)(**values), names, **inner)


_ATTRIBUTES = [  # the stored columns
    getattr(profiles, f"AT_{name}")
    for name in "ANCHOR GROUP ROLE GENDER IS_PERSON IS_PLURAL NAME_START NAME_END FORM SURNAME IS_CALL".split()  # noqa: SIM905
]
MENTIONS = Form(Mentions, "starts ends heads")
_CALIBRATION = Form(Calibration, "scaling level pairs turns")
_CLUSTERING = Form(
    Clustering,
    "labels antecedents probabilities types notes is_english",
    tags=Custom(" ".join, lambda tags: tags.split(" ") if tags else []),
    mentions=MENTIONS,
    irregular=_each(Form(IrregularMention, "parts head label type stand_in dependencies"), tuple),
    attributes=Custom(lambda table: table[:, _ATTRIBUTES], lambda table: table.take(np.argsort(_ATTRIBUTES), axis=1)),
    calibration=Custom(_CALIBRATION.pack, lambda plain: _CALIBRATION.unpack(upgraded(plain))),
    rivals=Form(Rivals, "others shares", mentions=MENTIONS),
    constraints=Form(Constraints, "groups families apart names"),
    splits=Custom(lambda splits: list(map(tuple, splits)), lambda rows: tuple(starmap(Split, rows))),
)


def _unpack_clustering(plain: Plain) -> Clustering:
    """Version 1 has another name for the calibration, and only the tags of heads, so its text is tagged again."""
    plain = {"splits": (), "is_english": True} | {
        "calibration" if name == "naming" else name: value for name, value in plain.items()
    }
    return _CLUSTERING.unpack(plain if isinstance(plain.get("tags"), str) else plain | {"tags": None})


CLUSTERING = Custom(_CLUSTERING.pack, _unpack_clustering)
DIALOGUE = Form(
    Dialogue,
    "spans speakers probabilities addressees",
    cast=_each(Form(Part, "mention name aliases pronouns is_narrator")),
)
KNOWN = Form(Known, "mentions must_link cannot_link clusters")
LAYOUT = Form(Layout, "shown reading labels false_pronouns inert doubtful_addressees")
OUTLINE = Form(Outline, "title headings pages times breaks code")
SOURCE = Form(Source, "format path line lines fields text_field entity_fields named separator in_dialect")
DOCUMENT = Form(
    Document,
    """name words sentence_starts text offsets speakers addressees token_speakers
    lemmas upos xpos feats deprels parents constituents named_entities""",
    gold=CLUSTERING,
    source=SOURCE,
    given_turns=Custom(lambda turns: list(map(tuple, turns)), lambda rows: list(starmap(GivenTurn, rows))),
    outline=OUTLINE,
    layout=LAYOUT,
    known=KNOWN,
)
# All that a mention needs of its document. The rest, such as its file's lines, stays behind.
_BARE_DOCUMENT = Form(
    Document,
    "name words sentence_starts text offsets speakers addressees token_speakers",
    outline=OUTLINE,
    layout=LAYOUT,
)


def _with_lazy_words(form: Form) -> Form:
    """Words that are cut from the text on demand are left out."""

    def pack(document: Document) -> Plain:
        plain = form.pack(document)
        if isinstance(document.words, TextWords):
            del plain["words"]
        return plain

    def unpack(plain: Plain) -> Document:
        return form.unpack(plain if "words" in plain else plain | {"words": TextWords(plain["text"], plain["offsets"])})

    return Custom(pack, unpack)


def _pack_result(result: Result) -> Plain:
    """Its table goes along if it has one, since mentions in the same pickle share it. Evidence would take the model."""
    table = vars(result).get("_table")
    return {
        "document": result.document,
        **({"table": table} if table else {"clustering": CLUSTERING.pack(result._clustering)}),
        "singletons": result._singletons,
        "dialogue": result._dialogue and DIALOGUE.pack(result._dialogue),
    }


def _unpack_result(plain: Plain) -> Result:
    table, dialogue = plain.get("table"), plain["dialogue"] and DIALOGUE.unpack(plain["dialogue"])
    clustering = table.clustering if table else CLUSTERING.unpack(plain["clustering"])
    result = Result(plain["document"], clustering, singletons=plain["singletons"], dialogue=dialogue)
    if table:
        result._table = table
    return result


def _pack_cluster(cluster: Cluster) -> Plain:
    places = zip(*[(mention._index, mention.start, mention.end) for mention in cluster], strict=True)
    return {"table": cluster[0]._table, "places": tuple(places), "name": cluster._name}


def _unpack_cluster(plain: Plain) -> Cluster:
    cluster = Cluster(list(map(Mention, repeat(plain["table"]), *plain["places"])))
    cluster._name = plain["name"]
    return cluster


def _aliases(plain: Plain) -> Aliases:
    aliases = Aliases(())
    aliases._entities, aliases._longest = plain["entities"], plain["longest"]
    aliases.types = plain.get("types", {})
    return aliases


RECORD = Form(ModelRecord, "kind settings arrays")
OPTIONS = Form(
    Options,
    "mentions decoder solver singletons link_bias time_limit agreement scheme device",
    aliases=Custom(
        lambda aliases: {"entities": aliases._entities, "longest": aliases._longest, "types": aliases.types}, _aliases
    ),
)


def _pack_resolver(resolver: Resolver) -> Plain:
    model = lasting_name(resolver._shipped_as or "") or RECORD.pack(resolver._model.to_record())
    return {"model": model, "options": OPTIONS.pack(resolver._options), "path": resolver._path}


def _unpack_resolver(plain: Plain) -> Resolver:
    name = successor(plain["model"]) if isinstance(plain["model"], str) else None
    model = load_model(name) if name else from_record(RECORD.unpack(plain["model"]))
    resolver = Resolver(model, OPTIONS.unpack(plain["options"]), shipped_as=name)
    resolver._path = plain["path"]
    return resolver


def _pack_conversation(chat: Conversation) -> Plain:
    state = {"recent": list(chat._recent), "introductions": list(chat._introductions.items())}
    return {"resolver": chat._resolver, "options": chat._options, "subject": chat._subject, **state}


def _unpack_conversation(plain: Plain) -> Conversation:
    chat = Conversation(plain["resolver"], plain["options"])
    chat._subject = plain["subject"]
    chat._recent.extend(plain["recent"])
    chat._introductions.update(plain["introductions"])
    return chat


_KINDS = {
    "AffinityResult": _public("AffinityResult", "labels exemplars n_iter converged"),
    "Character": _public("Character", "name aliases pronouns cluster quotations is_narrator"),
    "Chunk": Form(
        lambda headings, **rest: Chunk(headings=headings or [], **rest),  # version 1 has none
        "start end text resolved_text entities headings page time",
    ),
    "Cluster": Custom(_pack_cluster, _unpack_cluster),
    "Conversation": Custom(_pack_conversation, _unpack_conversation),
    "Document": _with_lazy_words(DOCUMENT),
    "Edit": _public("Edit", "start end new_start new_end old new"),
    "Explanation": _public("Explanation", "first second linked links"),
    "Interval": _public("Interval", "value low high"),
    "Link": Form(
        lambda mention, antecedent, evidence: Link(mention, antecedent, lambda _: evidence),
        "mention antecedent evidence",
    ),
    "Mention": Custom(
        lambda one: {"table": one._table, "place": (one._index, one.start, one.end)},
        lambda plain: Mention(plain["table"], *plain["place"]),
    ),
    "Partition": _public("Partition", "labels objective bound optimal constraints_added"),
    "Quotation": _public("Quotation", "start end text speaker probability addressee"),
    "Resolver": Custom(_pack_resolver, _unpack_resolver),
    "Result": Custom(_pack_result, _unpack_result),
    "Scores": _public("Scores", "names counts match singletons"),
    "Summary": _public(
        "Summary", "documents resumed failed noted tokens seconds new changed gone", failures_path=Custom(str, Path)
    ),
    "Turn": Form(Turn, "role text resolved_text edits"),
    "numeral": Form(Numeral, "text"),
    "table": Form(MentionTable, "", document=_with_lazy_words(_BARE_DOCUMENT), clustering=CLUSTERING),
}
# Private, and so met only inside something whose pickling has imported this module.
copyreg.pickle(MentionTable, partial(reduced, "table"))
copyreg.pickle(Numeral, partial(reduced, "numeral"))


def to_plain(kind: str, thing: object) -> Plain:
    return _KINDS[kind].pack(thing)


def from_plain(version: int, kind: str, plain: Plain) -> Any:
    if version > VERSION:
        raise FastcorefError(
            f"a later release wrote this pickle: it is of version {version}, and this release reads up to {VERSION}; "
            "upgrade fastcoref-core"
        )
    return _KINDS[kind].unpack(plain)
