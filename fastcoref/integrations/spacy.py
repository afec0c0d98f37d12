"""The spaCy factory "fastcoref".

Every spaCy pipeline imports this module, whether or not it uses the component. So importing it loads no model and
claims no extension attribute.
"""

from collections.abc import Iterator
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc

import fastcoref

if TYPE_CHECKING:
    from fastcoref.resolver import Resolver

_GROUP = "coref_clusters_{}"


@Language.factory(
    "fastcoref",
    default_config={
        "model": "default",
        "singletons": False,
        "link_bias": 0.0,
        "keep_pronouns": False,
        "min_probability": None,
        "replace": ["pronouns"],
        "scheme": None,
        "device": "cpu",
        "aliases": None,
    },
    assigns=["doc.spans", "doc._.coref_clusters", "doc._.resolved_text"],
)
def make_component(
    nlp: Language,
    name: str,
    model: str,
    singletons: bool,
    link_bias: float,
    keep_pronouns: bool,
    min_probability: float | None,
    replace: list[str] | str,
    scheme: str | None,
    device: str,
    aliases: dict[str, list[str]] | str | None,
) -> "Component":
    from fastcoref.analysis.rewrite.editor import kinds_to_replace

    _add_extensions()
    resolver = fastcoref.load(
        model, singletons=singletons, link_bias=link_bias, scheme=scheme, device=device, aliases=aliases
    )
    return Component(resolver, keep_pronouns, min_probability, kinds_to_replace(replace))


class Component:
    """Resolves ``doc.text`` as ``fastcoref.resolve`` would, and lays the result over spaCy's own tokens."""

    _replace: tuple[str, ...] = ("pronouns",)  # for those pickled without it

    def __init__(
        self, resolver: "Resolver", keep_pronouns: bool, min_probability: float | None, replace: tuple[str, ...]
    ) -> None:
        self._replace = replace
        self._resolver = resolver
        self._keep_pronouns = keep_pronouns
        self._min_probability = min_probability

    def __setstate__(self, state: dict[str, Any]) -> None:
        _add_extensions()  # this may be a new process
        self.__dict__.update(state)

    def __call__(self, doc: Doc) -> Doc:
        result = self._resolver.resolve(doc.text)
        clusters = [[(mention.start, mention.end) for mention in cluster] for cluster in result.clusters]
        for group in list(_groups(doc)):
            del doc.spans[group]
        for number, cluster in enumerate(clusters, 1):
            spans = (doc.char_span(start, end, alignment_mode="expand") for start, end in cluster)
            doc.spans[_GROUP.format(number)] = list({(span.start, span.end): span for span in spans if span}.values())
        doc.user_data[_slot("coref_clusters")] = clusters
        doc.user_data[_slot("resolved_text")] = result.resolved_text(
            replace=self._replace, keep_pronouns=self._keep_pronouns, min_probability=self._min_probability
        )
        return doc


def _add_extensions() -> None:
    Doc.set_extension("coref_clusters", getter=_clusters, force=True)
    Doc.set_extension("resolved_text", getter=_resolved_text, force=True)


def _slot(extension: str) -> Any:
    """Where spaCy itself keeps an extension's value, so that it travels as any other does."""
    return ("._.", extension, None, None)


def _groups(doc: Doc) -> Iterator[str]:
    return takewhile(doc.spans.__contains__, map(_GROUP.format, count(1)))


# A DocBin keeps span groups always, but user data only on request, and turns its lists into tuples.
def _clusters(doc: Doc) -> list[list[tuple[int, int]]]:
    stored = doc.user_data.get(_slot("coref_clusters"))
    if stored is None:
        return [[(span.start_char, span.end_char) for span in doc.spans[group]] for group in _groups(doc)]
    return [[(start, end) for start, end in cluster] for cluster in stored]


def _resolved_text(doc: Doc) -> str:
    stored = doc.user_data.get(_slot("resolved_text"))
    return fastcoref.replace_pronouns(doc.text, _clusters(doc)) if stored is None else stored
