"""What a record of JSON Lines, Parquet or CSV means: raw text, or tokens as e2e-coref and F-coref have them."""

from bisect import bisect_left
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from fastcoref.core import limits
from fastcoref.core.clustering import Clustering, int_array
from fastcoref.core.document import Document, Source, changed
from fastcoref.core.errors import InputError, LimitError
from fastcoref.core.known import Known, read_groups
from fastcoref.io.formats.annotation import check_nesting, plain_spans, with_gold
from fastcoref.io.formats.characters import CharacterSpan, guess_sentences
from fastcoref.io.formats.fields import with_fields
from fastcoref.io.formats.json_values import whole_number
from fastcoref.io.places import error_at, fallback_name, quoted

_MARKERS = frozenset(["[CLS]", "[SEP]", "[PAD]", "<s>", "</s>"])
_NO_SPEAKER = frozenset(["-", "_", "[SPL]"])
_KNOWN = {"must_link": True, "cannot_link": True, "known_clusters": False}  # and whether each holds pairs


def folded(key: str) -> str:
    return key.strip().casefold()


def key_like(key: str, keys: Collection[str]) -> str:
    """The key as it is spelt here: "Text" serves for "text", if it alone could."""
    alike = [] if key in keys else [other for other in keys if folded(other) == folded(key)]
    return alike[0] if len(alike) == 1 else key


def parse(source: Source, text_field: str) -> Document:
    record = source.fields
    if _has_sentences(record) and (text_field not in record or (text_field == "text" and "doc_key" in record)):
        return _parse_tokens(source)
    text_field = key_like(text_field, record)
    if text_field not in record and isinstance(record.get("tokens"), list):
        return _parse_tokens(source)
    if turns := _conversation(source, text_field):
        name, source = _named(changed(source, fields=record | {"text": turns.text}), "id", "doc_key")
        known = _known(source, len(turns.text or ""))
        return changed(turns, name=name, source=changed(source, text_field="text"), known=known)
    text = record.get(text_field)
    if text_field not in record:
        keys = ", ".join(map(quoted, list(record)[:8])) or "none"
        problem = f'the record has no "{text_field}", "messages", "sentences" or "tokens"; its keys are {keys}'
        raise error_at(source, 0, f"{problem}. Name the one that holds text with --text-field")
    if isinstance(text, bytes):
        raise error_at(source, 0, f'"{text_field}" holds bytes that are not text; name their encoding with --encoding')
    if not isinstance(text, str):
        raise error_at(source, 0, f'"{text_field}" must be a string, not {quoted(text)}')
    _check_length(len(text), source)
    name, source = _named(source, "id", "doc_key")
    return Document(name, text=text, source=changed(source, text_field=text_field), known=_known(source, len(text)))


def _conversation(source: Source, text_field: str) -> Document | None:
    """From a record's "messages", unless it has a text other than theirs."""
    record = source.fields
    if text_field not in ("text", "messages") or not isinstance(record.get("messages"), list):
        return None
    try:
        turns = Document.from_messages(record["messages"])
    except InputError as error:
        if "text" in record:
            return None
        raise error_at(source, 0, str(error), type(error)) from None
    return turns if record.get("text") in (None, turns.text) else None


def _known(source: Source, length: int, inclusive: bool = False) -> Known | None:
    """What the record says is known already. Its spans are written as those in "clusters" are."""
    record = source.fields
    if record.keys().isdisjoint(_KNOWN):
        return None
    try:
        groups = [read_groups(record.get(key), key, length, inclusive, pairs) for key, pairs in _KNOWN.items()]
    except InputError as error:
        raise error_at(source, 0, str(error)) from None
    return Known(None, *groups)


def _has_sentences(record: dict[str, Any]) -> bool:
    sentences = record.get("sentences")
    return isinstance(sentences, list) and all(isinstance(sentence, list) for sentence in sentences)


def _token_rows(record: dict[str, Any]) -> list[list[Any]]:
    """F-coref keeps a document's tokens in one flat list, and other tools a list for each sentence under that name."""
    if _has_sentences(record):
        return record["sentences"]
    return record["tokens"] if _has_sentences({"sentences": record["tokens"]}) else [record["tokens"]]


def _named(source: Source, *keys: str) -> tuple[str, Source]:
    for key in keys:
        if (name := source.fields.get(key_like(key, source.fields))) not in (None, ""):
            return str(name), source
    return f"{fallback_name(source.path)}:{source.line}", changed(source, named=False)


def _check_length(characters: int, source: Source) -> None:
    if characters > limits.MAX_DOCUMENT_CHARACTERS:
        problem = f"the document has more than {limits.MAX_DOCUMENT_CHARACTERS:,} characters; split it"
        raise error_at(source, 0, problem, LimitError)


def _parse_tokens(source: Source) -> Document:
    record = source.fields
    rows = _token_rows(record)
    key = "sentences" if rows is record.get("sentences") else "tokens"
    is_flat = rows is not record[key]
    tokens = [token for row in rows for token in row]
    if not all(isinstance(token, str) for token in tokens):
        raise error_at(source, 0, f'each token in "{key}" must be a string')
    _check_length(sum(map(len, tokens)), source)
    tokens = [token or "_" for token in tokens]  # as the column formats have an empty word
    lengths = list(map(len, rows))
    sentence_of = np.repeat(np.arange(len(lengths)), lengths).tolist()
    speakers = _speakers(source, lengths, key)
    pieces = _word_pieces(source, tokens)
    words = tokens
    if "subtoken_map" in record:
        words = ["".join(_without_mark(tokens[piece]) for piece in word) for word in pieces]
        sentence_of = _numbers(source, "sentence_map", len(tokens)) if "sentence_map" in record else sentence_of

    spans, entities = ([], []) if record.get("clusters") is None else _read_clusters(source, len(tokens), True)
    first_pieces, last_pieces = ([word[end] for word in pieces] for end in (0, -1))
    first_words = np.searchsorted(last_pieces, [start for start, _ in spans])
    end_words = np.searchsorted(first_pieces, [end for _, end in spans])
    if (first_words >= end_words).any():
        raise error_at(source, 0, 'a span in "clusters" holds no word, only markers such as [CLS]')

    units = [(speakers if is_flat and speakers else sentence_of)[piece] for piece in first_pieces]
    starts = [index for index, unit in enumerate(units) if not index or unit != units[index - 1]]
    sentence_starts = (
        guess_sentences(words, first_words, end_words, starts) if is_flat else int_array([*starts, len(words)])
    )
    name, source = _named(source, "doc_key", "id")
    document = Document(name, words, sentence_starts, source=source)
    if any(speakers):
        document = document.with_speakers([speakers[piece] for piece in first_pieces])

    def in_words(span: tuple[int, int]) -> tuple[int, int]:
        first, end = bisect_left(last_pieces, span[0]), bisect_left(first_pieces, span[1])
        if first >= end:
            raise error_at(source, 0, f"the span [{span[0]}, {span[1] - 1}] holds no word, only markers such as [CLS]")
        return first, end

    if known := _known(source, len(tokens), inclusive=True):
        document = document.with_known_tokens(known.converted(in_words))
    return document if record.get("clusters") is None else with_gold(document, first_words, end_words, entities)


def _speakers(source: Source, lengths: list[int], key: str) -> list[str]:
    """One for each token. The record may give one for each token or for each sentence."""
    given = source.fields.get("speakers")
    if not given:
        return []
    if isinstance(given, list) and lengths == [len(given)] and not isinstance(given[0], list):
        given = [given]  # beside a flat list of tokens
    if isinstance(given, list) and len(given) == len(lengths):
        rows = [row if isinstance(row, list) else [row] * length for row, length in zip(given, lengths, strict=True)]
        if list(map(len, rows)) == lengths:
            names = ("" if name is None else str(name).strip() for row in rows for name in row)
            return ["" if name in _NO_SPEAKER else name for name in names]
    raise error_at(source, 0, f'"speakers" must have the shape of "{key}", or one name for each sentence')


def _numbers(source: Source, key: str, count: int) -> list[int]:
    values = source.fields[key]
    if not isinstance(values, list) or len(values) != count or not all(type(value) is int for value in values):
        raise error_at(source, 0, f'"{key}" must hold one integer for each of the {count} tokens')
    return values


def _word_pieces(source: Source, tokens: Sequence[str]) -> list[list[int]]:
    """The tokens of each word: just one, unless ``subtoken_map`` shows that they are subwords."""
    if "subtoken_map" not in source.fields:
        return [[index] for index in range(len(tokens))]
    word_of = _numbers(source, "subtoken_map", len(tokens))
    real = (index for index, token in enumerate(tokens) if token not in _MARKERS)
    return [list(pieces) for _, pieces in groupby(real, key=word_of.__getitem__)]


def _without_mark(piece: str) -> str:
    return piece.removeprefix("##").lstrip("Ġ▁") or piece


def _as_pairs(cluster: Any) -> Any:
    """A cluster in the longer form of ``Result.to_dict`` as a list of pairs. Anything else stays as it is."""
    mentions = cluster.get("mentions") if isinstance(cluster, dict) else None
    if not isinstance(mentions, list) or not all(isinstance(mention, dict) for mention in mentions):
        return cluster
    return [[mention.get("start"), mention.get("end")] for mention in mentions]


def _read_clusters(source: Source, length: int, inclusive: bool) -> tuple[list[tuple[int, int]], list[int]]:
    """The spans, with exclusive ends, and the number of each one's cluster."""
    clusters = source.fields["clusters"]
    if isinstance(clusters, list) and not inclusive:
        clusters = list(map(_as_pairs, clusters))
    if not isinstance(clusters, list) or not all(isinstance(cluster, list) for cluster in clusters):
        raise error_at(source, 0, '"clusters" must be a list of lists of [start, end] pairs')
    spans, entities = [], []
    for entity, cluster in enumerate(clusters):
        for given in cluster:
            span = list(map(whole_number, given)) if isinstance(given, list) else []
            if len(span) != 2 or min(span) < 0:
                raise error_at(source, 0, f'"clusters" holds {quoted(given)} where a [start, end] pair belongs')
            if not span[0] < span[1] + inclusive <= length:
                unit = "tokens, end inclusive" if inclusive else "characters, end exclusive"
                raise error_at(source, 0, f"the span {quoted(span)} does not fit the document's {length} {unit}")
            spans.append((span[0], span[1] + inclusive))
            entities.append(entity)
    check_nesting(spans, source)
    return spans, entities


def character_clusters(document: Document) -> tuple[list[CharacterSpan], list[int]] | None:
    """The spans and entity numbers in a text record's "clusters", or None if it has none."""
    source, text = document.source, document.text or ""
    if source is None or source.text_field is None or source.fields.get("clusters") is None:
        return None
    spans, entities = _read_clusters(source, len(text), inclusive=False)
    for start, end in spans:
        if text[start].isspace() and text[start:end].isspace():
            raise error_at(source, 0, f"the span [{start}, {end}] holds only white space")
    return spans, entities


def to_record(document: Document, clustering: Clustering | None, **added: Any) -> dict[str, Any]:
    """A document that came as text stays text, with offsets in characters. Any other is given as tokens."""
    source = document.source
    record = dict(source.fields) if source else {}
    if not record:
        record = {"id": document.name, "text": document.text} if document.came_as_text else _token_record(document)
    if clustering is None or (clustering is document.gold and "clusters" in record):
        return record

    starts: Sequence[int]
    ends: Sequence[int]
    if document.came_as_text and document.offsets is not None:
        starts, ends = document.offsets.T.tolist()
    elif source is not None and "subtoken_map" in record:
        pieces = _word_pieces(source, [token for row in _token_rows(record) for token in row])
        starts, ends = ([word[end] for word in pieces] for end in (0, -1))
    else:
        starts = ends = range(len(document.words))
    clusters: dict[int, list[list[int]]] = {}
    for start, end, label in plain_spans(document, clustering, "jsonl"):
        clusters.setdefault(label, []).append([starts[start], ends[end - 1]])
    added["clusters"] = list(clusters.values())
    if clustering.notes:
        added["notes"] = clustering.notes
    return with_fields(record, added, source.text_field if source else None)


def _token_record(document: Document) -> dict[str, Any]:
    bounds = list(pairwise(document.sentence_starts.tolist()))
    sentences = [list(document.words[start:end]) for start, end in bounds]
    names = document.speaker_of_tokens() or [""] * len(document.words)
    speakers = [[name or "-" for name in names[start:end]] for start, end in bounds]
    return {"doc_key": document.name, "sentences": sentences, "speakers": speakers}
