"""The spaCy factory "fastcoref".

Every spaCy pipeline imports this module, whether or not it uses the component. So importing it loads no model and
claims no extension attribute.
"""

from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc

import fastcoref
from fastcoref.integrations.spacy_docs import add_extensions, annotate

if TYPE_CHECKING:
    from fastcoref.resolver import Resolver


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
    from fastcoref.models.registry import successor

    add_extensions()
    resolver = fastcoref.load(
        successor(model), singletons=singletons, link_bias=link_bias, scheme=scheme, device=device, aliases=aliases
    )
    return Component(resolver, keep_pronouns, min_probability, kinds_to_replace(replace))


class Component:
    """Resolves ``doc.text`` as ``fastcoref.resolve`` would, and lays the result over spaCy's own tokens."""

    def __init__(
        self, resolver: "Resolver", keep_pronouns: bool, min_probability: float | None, replace: tuple[str, ...]
    ) -> None:
        self._replace = replace
        self._resolver = resolver
        self._keep_pronouns = keep_pronouns
        self._min_probability = min_probability

    def __setstate__(self, state: dict[str, Any]) -> None:
        add_extensions()  # this may be a new process
        self.__dict__.update({"_replace": ("pronouns",)} | state)  # the first release had no choice

    def __call__(self, doc: Doc) -> Doc:
        result = self._resolver.resolve(doc.text)
        clusters = [[(mention.start, mention.end) for mention in cluster] for cluster in result.clusters]
        resolved = result.resolved_text(
            replace=self._replace, keep_pronouns=self._keep_pronouns, min_probability=self._min_probability
        )
        annotate(doc, clusters, resolved)
        return doc
