"""The object that users hold: a model, with the options chosen for it."""

import math
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import fields
from functools import partial
from itertools import starmap
from numbers import Real
from typing import Any, Literal, TypeVar, overload

from fastcoref.core.clustering import Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError, LimitError, UsageError, within_memory
from fastcoref.core.files import PathLike
from fastcoref.core.limits import MAX_DOCUMENT_CHARACTERS
from fastcoref.io import may_be_empty, place_of, with_marked_mentions
from fastcoref.models.base import SCHEMES, Model, ModelRecord, Options
from fastcoref.models.file import write_record
from fastcoref.models.registry import FIRST_MODEL, from_record, lasting_name, load_model
from fastcoref.models.turns import Evidence, apply_layout
from fastcoref.result import Result
from fastcoref.solvers import SOLVERS

Context = TypeVar("Context")

MENTION_SOURCES = ("detect", "gold")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


# option -> (test of a value, what passes it)
_OPTION_RULES: dict[str, tuple[Callable[[Any], bool], str]] = {
    "mentions": (lambda value: value in MENTION_SOURCES, " or ".join(map(repr, MENTION_SOURCES))),
    "decoder": (lambda value: value is None or isinstance(value, str), "a decoder's name or None"),
    "solver": (lambda value: value in SOLVERS, " or ".join(map(repr, SOLVERS))),
    "singletons": (lambda value: value is None or isinstance(value, bool), "True, False or None"),
    "link_bias": (lambda value: _is_number(value) and math.isfinite(value), "a finite number"),
    "time_limit": (lambda value: _is_number(value) and value > 0, "a number of seconds above 0"),
    "agreement": (lambda value: isinstance(value, bool), "True or False"),
    "scheme": (lambda value: value is None or value in SCHEMES, " or ".join(map(repr, SCHEMES))),
    "device": (
        lambda value: isinstance(value, str) and re.fullmatch(r"cpu|cuda(:(0|[1-9][0-9]?))?", value) is not None,
        "'cpu', 'cuda' or a numbered GPU such as 'cuda:1'",
    ),
}


class Resolver:
    """Finds the clusters of texts and documents. Get one from ``fastcoref.load`` or ``fastcoref.train``.

    It never changes once made, so threads can share one. It pickles: a shipped model by name, any other in full.
    """

    def __init__(self, model: Model, options: Options = Options(), *, shipped_as: str | None = None) -> None:  # noqa: B008 (frozen)
        check_values(options)
        model.check(options)
        self._model = model
        self._options = options
        self._shipped_as = shipped_as

    def __repr__(self) -> str:
        chosen = {field.name: getattr(self._options, field.name) for field in fields(Options)}
        changed = "".join(f", {name}={value!r}" for name, value in chosen.items() if value != getattr(Options, name))
        return f"<Resolver {self._model.system!r}{changed}>"

    def __reduce__(self) -> tuple[Callable[..., "Resolver"], tuple[str | ModelRecord, Options]]:
        return _restore, (lasting_name(self._shipped_as or "") or self._model.to_record(), self._options)

    @within_memory("split the document")
    def resolve(self, text_or_document: str | Document) -> Result:
        """The clusters of one text, or of one document from ``fastcoref.read``."""
        document, mentions = _as_document(text_or_document), None
        if self._options.mentions == "gold":
            document = with_marked_mentions(document)
            mentions = _given_mentions(document)
        if document.is_raw:
            document = self._model.tokenise(document)
        clustering = self._model.cluster(document, mentions, self._options)
        evidence: Evidence = partial(self._model.evidence, document, mentions, self._options)
        if mentions is None:
            clustering, evidence = apply_layout(document, clustering, evidence)
        return Result(document, clustering, singletons=self._options.singletons, evidence=evidence)

    @overload
    def pipe(self, iterable: Iterable[str | Document], *, as_tuples: Literal[False] = False) -> Iterator[Result]: ...
    @overload
    def pipe(
        self, iterable: Iterable[tuple[str | Document, Context]], *, as_tuples: Literal[True]
    ) -> Iterator[tuple[Result, Context]]: ...
    def pipe(self, iterable: Iterable[Any], *, as_tuples: bool = False) -> Iterator[Any]:
        """A result for each text or document, in order. The input is read only as results are taken.

        With ``as_tuples``, each item is (text, context), and gives (result, context).
        """
        if isinstance(iterable, str | bytes) or not isinstance(iterable, Iterable):
            raise InputError(f"pipe takes many texts, not one {type(iterable).__name__}; call resolve for one")
        if isinstance(iterable, Mapping) or hasattr(iterable, "columns"):  # a loop over either gives its keys
            raise InputError(f"pipe takes texts, not a {type(iterable).__name__}; give its values, or one column")
        if as_tuples:
            pairs = enumerate(starmap(_pair, enumerate(iterable)))
            return ((self.resolve(_text_at(position, text)), context) for position, (text, context) in pairs)
        return (self.resolve(_text_at(position, item)) for position, item in enumerate(iterable))

    def save(self, path: PathLike) -> None:
        """Write the model as one file for ``fastcoref.load``. The options are not part of it."""
        write_record(self._model.to_record(), path)


def load(name_or_path: PathLike = "default", **options: Any) -> Resolver:
    """A resolver for a shipped model or a model file.

    Options: ``mentions``, ``decoder``, ``solver``, ``singletons``, ``link_bias``, ``time_limit``, ``agreement``,
    ``scheme`` and ``device``, as on the command line.
    """
    if not isinstance(name_or_path, str | os.PathLike):
        raise UsageError(f"a model is given by its name or path, not by {type(name_or_path).__name__}")
    if unknown := [name for name in options if name not in _OPTION_RULES]:
        raise UsageError(f"there is no option {unknown[0]!r}; choose from {', '.join(_OPTION_RULES)}")
    shipped_as = str(name_or_path) if lasting_name(name_or_path) else None
    return Resolver(load_model(name_or_path), Options(**options), shipped_as=shipped_as)


def resolve(text_or_document: str | Document, **options: Any) -> Result:
    """Resolve with the default model, which is loaded once. Options are those of ``load``."""
    return load("default", **options).resolve(text_or_document)


def _restore(model: str | ModelRecord, options: Options) -> Resolver:
    if isinstance(model, str):
        model = FIRST_MODEL if model == "default" else model
        return Resolver(load_model(model), options, shipped_as=model)
    return Resolver(from_record(model), options)


def check_values(options: Options) -> None:
    for name, (accepts, wanted) in _OPTION_RULES.items():
        if not accepts(value := getattr(options, name)):
            raise UsageError(f"{name} must be {wanted}, not {value!r}")


def _pair(position: int, item: Any) -> tuple[Any, Any]:
    if not isinstance(item, tuple | list) or len(item) != 2:
        raise InputError(f"with as_tuples, the item at position {position} must be (text, context), not {item!r:.60}")
    return item[0], item[1]


def _text_at(position: int, item: object) -> str | Document:
    if isinstance(item, str | Document):
        return item
    problem = f"cannot resolve the item at position {position} (counting from 0)"
    if item is None or (isinstance(item, Real) and math.isnan(item)) or type(item).__name__ == "NAType":  # pandas.NA
        raise InputError(f'{problem}: it is {item}, a missing value; leave it out, or fill it in as with `fillna("")`')
    remedy = "for (text, context) pairs, pass as_tuples=True" if isinstance(item, tuple) else "give a str or a Document"
    raise InputError(f"{problem}: it is of type {type(item).__name__}; {remedy}")


def _as_document(item: object) -> Document:
    document = Document("text", text=str(item)) if isinstance(item, str) else item
    if not isinstance(document, Document):
        raise InputError(
            f"cannot resolve {type(item).__name__}: give a str or a Document "
            "(`fastcoref.read` opens files, `Resolver.pipe` takes many texts)"
        )
    is_hollow = document.source is None and document.text is None and not document.words
    if is_hollow or document.sentence_starts[-1] != len(document.words):  # made with the private constructor
        raise InputError("get a Document from `fastcoref.read` or `Document.from_tokens`, or give a text as a str")
    if document.text is not None and len(document.text) > MAX_DOCUMENT_CHARACTERS:
        raise LimitError(
            f"{place_of(document)}: {len(document.text):,} characters is past the limit of "
            f"{MAX_DOCUMENT_CHARACTERS:,} for one document; split it"
        )
    return document


def _given_mentions(document: Document) -> Mentions:
    if document.gold is not None:
        return document.gold.mentions
    problem = f"{place_of(document)}: gold mentions were asked for, but the document marks none"
    if not may_be_empty(document):
        raise InputError(f"{problem}; use `--mentions detect`")
    # In CoNLL-U, a document with no mention can look like one that was never annotated.
    warnings.warn(f"{problem}; `--mentions detect` would find some", FastcorefWarning, stacklevel=3)
    return Mentions(*[int_array([])] * 3)
