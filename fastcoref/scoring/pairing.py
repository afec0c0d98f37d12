"""Scoring files, documents and results: pairing each response with its key, and checking that they fit."""

import os
import unicodedata
import warnings
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from fastcoref import io
from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.core.errors import FastcorefWarning, InputError
from fastcoref.io.formats import characters, conll2012, records
from fastcoref.io.places import quoted
from fastcoref.scoring import metrics

# The keys of the reference scorer's test suite have this placeholder for words that their responses then name.
_ANY_WORD = "jnk"
_NOTHING = Clustering(Mentions(int_array([]), int_array([]), int_array([])), int_array([]))
_Reader = Callable[[Any], Iterator[Document]]


class _Annotated(NamedTuple):
    document: Document
    clustering: Clustering | None  # None for raw text, whose clusters, if any, are in its record


def score(
    key: Any,
    response: Any,
    match: str = "exact",
    singletons: bool = True,
    text_field: str = "text",
    encoding: str | None = None,
) -> metrics.Scores:
    """How well a response's coreference agrees with a key's.

    Each side is whatever ``read`` takes, a Document, a Result, or an iterable of these. Documents are paired by name.
    ``match`` is "exact" or "head". Without ``singletons``, entities of one mention are dropped from both sides.

    The answer maps "muc", "b3", "ceafm", "ceafe", "blanc", "lea" and "mentions" to their "recall", "precision" and
    "f1", and "conll" to the mean F1 of MUC, B³ and CEAF-e. Its ``per_document()`` lists each document's scores.
    """
    read = partial(io.read, text_field=text_field, encoding=encoding)
    return metrics.score_clusterings(_triples(key, response, match, read), match, singletons)


def _triples(key: Any, response: Any, match: str, read: _Reader) -> Iterator[tuple[Document, Clustering, Clustering]]:
    keys, responses = list(_gather(key, read)), list(_gather(response, read))
    for side, items in (("key", keys), ("response", responses)):
        if not items:
            raise InputError(f"the {side} has no documents")
        if not any(map(_has_coreference, items)):
            problem = f"{io.place_of(items[0].document)}: the {side} has no coreference annotation"
            if items[0].document.is_raw:
                raise InputError(problem)
            warnings.warn(problem, FastcorefWarning, stacklevel=2)
    partners = _pair(keys, responses)
    if not partners:
        raise InputError(
            f"the key and the response share no document: {io.place_of(keys[0].document)} starts with "
            f"{keys[0].document.name!r}, and {io.place_of(responses[0].document)} with {responses[0].document.name!r}"
        )
    paired = set(partners.values())
    _warn([item for i, item in enumerate(keys) if i not in partners], "only in the key, and count as missed")
    _warn([item for i, item in enumerate(responses) if i not in paired], "only in the response, and are not scored")
    _warn(
        [
            item
            for item in responses
            if item.clustering is item.document.gold and _fields(item).get("predicted_clusters")
        ],
        'scored on their "clusters"; rename "predicted_clusters" to score those',
    )
    for index, item in enumerate(keys):
        yield _align(
            item, responses[partners[index]] if index in partners else _Annotated(item.document, _NOTHING), match
        )


def _gather(side: Any, read: _Reader) -> Iterator[_Annotated]:
    single = isinstance(side, (str, bytes)) or hasattr(side, "_clustering") or not isinstance(side, Iterable)
    for item in [side] if single else side:
        if isinstance(item, (str, os.PathLike)):
            yield from (_Annotated(document, document.gold) for document in read(item))
        elif isinstance(item, Document):
            yield _Annotated(item, item.gold)
        elif hasattr(item, "_clustering"):
            yield _Annotated(item.document, item._clustering.with_irregular_of(item.document.gold))
        else:
            raise InputError(f"score takes paths, documents and results, not {type(item).__name__}")


def _fields(item: _Annotated) -> dict[str, Any]:
    return item.document.source.fields if item.document.source else {}


def _has_coreference(item: _Annotated) -> bool:
    return item.clustering is not None or _fields(item).get("clusters") is not None


def _warn(items: Sequence[_Annotated], what: str) -> None:
    if items:
        names = ", ".join(repr(item.document.name) for item in items[:5])
        more = f" and {len(items) - 5:,} more" if len(items) > 5 else ""
        warnings.warn(f"these documents are {what}: {names}{more}", FastcorefWarning, stacklevel=2)


def _pair(keys: Sequence[_Annotated], responses: Sequence[_Annotated]) -> dict[int, int]:
    """The index of each key's response. Documents that have no name of their own are known by their content."""
    partners: dict[int, int] = {}

    def is_named(item: _Annotated) -> bool:
        return item.document.source is not None and item.document.source.named

    def pair_by(identity: Callable[[Document], Hashable], may_pair: Callable[[_Annotated, _Annotated], bool]) -> None:
        waiting: dict[Hashable, deque[int]] = {}
        for index in sorted(set(range(len(responses))) - set(partners.values())):
            waiting.setdefault(identity(responses[index].document), deque()).append(index)
        for index, key in enumerate(keys):
            queue = waiting.get(identity(key.document)) if waiting and index not in partners else None
            if queue and may_pair(key, responses[queue[0]]):
                partners[index] = queue.popleft()

    def either_unnamed(key: _Annotated, response: _Annotated) -> bool:
        return not (is_named(key) and is_named(response))

    for name in (_name_with_part, lambda document: _plain(document.name), _name_without_part):
        pair_by(name, lambda *both: not either_unnamed(*both))
    pair_by(_content if len(keys) + len(responses) > 2 else lambda _: None, either_unnamed)
    pair_by(lambda document: _plain(document.name), lambda *_: True)
    return partners


def _name_with_part(document: Document) -> str:
    """As e2e-coref names it: part 0 of a CoNLL-2012 document is "name_0"."""
    return _plain(document.name) + "_0" * (document.source is not None and conll2012.is_first_part(document.source))


def _name_without_part(document: Document) -> str:
    return _plain(document.name).removesuffix("_0")


def _plain(text: str) -> str:
    """Without the differences that saving or converting a file may bring."""
    return unicodedata.normalize("NFC", "_".join(text.split()))


def _word(word: str) -> str:
    """The column formats have "_" for a word that is only white space."""
    return _plain(word) or "_"


def _content(document: Document) -> str:
    return _plain("".join((document.text or "" if document.is_raw else "".join(document.words)).split()))


def _align(key: _Annotated, response: _Annotated, match: str) -> tuple[Document, Clustering, Clustering]:
    documents = key.document, response.document
    if not any(document.is_raw for document in documents):
        difference = _token_difference(*documents)
        if difference is None:
            return key.document, key.clustering or _NOTHING, response.clustering or _NOTHING
        if not any(document.came_as_text for document in documents):
            raise InputError(difference)
    return _align_characters(key, response, match)


def _token_difference(key: Document, response: Document) -> str | None:
    """A message about the first token that differs. A file may leave its words out."""
    ours, theirs = key.offsets, response.offsets
    if ours is not None and theirs is not None and key.text == response.text and np.array_equal(ours, theirs):
        return None
    key_words, response_words = list(key.words), list(response.words)
    if key_words == response_words:
        return None
    shared = min(len(key_words), len(response_words))
    first = shared
    if not any(set(words) <= {"_", "-"} for words in (key_words, response_words)):
        pairs = enumerate(zip(key_words, response_words, strict=False))
        first = next(
            (i for i, (one, other) in pairs if one not in (other, _ANY_WORD) and _word(one) != _word(other)), shared
        )
    if first == len(key_words) == len(response_words):
        return None
    one, other = (quoted(words[first]) if first < len(words) else "no more" for words in (key_words, response_words))
    sentences = (key if first < len(key_words) else response).sentence_starts
    sentence = int(sentences.searchsorted(first, "right"))
    word = first - sentences[sentence - 1] + 1
    return (
        f"{io.place_of(response, first)}: the tokens of {key.name!r} differ at word {word} of sentence {sentence}: "
        f"the response has {other} where the key has {one} ({io.place_of(key, first)})"
    )


def _align_characters(key: _Annotated, response: _Annotated, match: str) -> tuple[Document, Clustering, Clustering]:
    """Where a side has no tokens of its own, both are placed in the text that they share."""
    document = key.document.with_text()
    key_text, response_text = document.text or "", response.document.with_text().text or ""
    if key_text.rstrip() != response_text.rstrip():
        at = next(i for i, (one, other) in enumerate(zip_longest(key_text, response_text)) if one != other)
        raise InputError(
            f"{io.place_of(response.document)}: the texts of {document.name!r} differ at character {at}: "
            f"the response has {quoted(response_text[at : at + 20])} where the key has {quoted(key_text[at : at + 20])}"
        )
    sides = _in_characters(key), _in_characters(response)
    use_heads = all(heads is not None for _, _, heads in sides)
    if match == "head":
        document = characters.tokenise(document, [span for spans, _, _ in sides for span in spans])
    else:  # each character may as well be a token
        places = np.arange(len(key_text) + 1, dtype=np.int32)
        document = Document(document.name, key_text, offsets=np.stack([places[:-1], places[1:]], axis=1))
    one, other = (
        characters.with_mentions(document, spans, entities, heads if use_heads else None).gold or _NOTHING
        for spans, entities, heads in sides
    )
    return document, one, other


def _in_characters(
    item: _Annotated,
) -> tuple[list[characters.CharacterSpan], list[int], list[characters.CharacterSpan] | None]:
    """The mentions' spans, entities and heads."""
    offsets, clustering = item.document.with_text().offsets, item.clustering
    if clustering is None:
        return *(records.character_clusters(item.document) or ([], [])), None
    if offsets is None:
        return [], [], None
    mentions = clustering.mentions
    spans = list(zip(offsets[mentions.starts, 0].tolist(), offsets[mentions.ends - 1, 1].tolist(), strict=True))
    return spans, clustering.labels.tolist(), None if NONE in mentions.heads else offsets[mentions.heads].tolist()
