"""A document's mentions as rows of integers, so that pair features never compare strings."""

from dataclasses import dataclass
from itertools import chain, count, repeat

import numpy as np
from numpy.typing import NDArray

from fastcoref.clustering import NONE, IntArray, Mentions, int_array
from fastcoref.document import Document
from fastcoref.mentions.attributes import NO_KEY, Attributes, of_phrase, of_word
from fastcoref.mentions.lexicon import Use, lexicon
from fastcoref.mentions.schema import (
    ROW, Animacy, Determiner, Form, Gender, Kind, Number, Role, Rows, SemanticClass, ancestors,
)  # fmt: skip
from fastcoref.mentions.syntax import Syntax, WordClass

_PHRASE_REACH = 6  # words on either side of a head that may belong to its name or date
_KEYS = ("bare_string", "modifiers", "name", "surname", "initials")
_ANCESTRY = int_array([sum(1 << above for above in ancestors(semantic_class)) for semantic_class in SemanticClass])
_ANIMACY = np.where(_ANCESTRY >> SemanticClass.person & 1, Animacy.animate, Animacy.inanimate)
_ANIMACY[[SemanticClass.entity, SemanticClass.organism]] = Animacy.unknown
_MODIFIES = np.isin(list(WordClass), [WordClass.noun, WordClass.name, WordClass.number, WordClass.adjective])
# "Ann and Bo" shares its head with "Ann", but is plural and no alias of her.
_COORDINATION = {"kind": Kind.common, "form": Form.none, "number": Number.plural, "gender": Gender.unknown,
                 "name": NO_KEY, "surname": NO_KEY, "initials": NO_KEY}  # fmt: skip

_BASE = 0x9E3779B97F4A7C15  # odd, so it has an inverse modulo 2**64
_INVERSE_BASE = pow(_BASE, -1, 1 << 64)


@dataclass(frozen=True)
class MentionTable:
    mentions: Mentions  # with every head known
    rows: Rows
    word_ids: IntArray  # per token; equal for words that are equal but for case


def encode(document: Document, mentions: Mentions) -> MentionTable:
    """Reads words, tags, trees, named entities and speakers; never the gold clusters or their types."""
    words = list(document.words)
    lower = list(map(str.lower, words))
    word_ids = _ids(lower)
    syntax = Syntax.of(document)
    mentions = Mentions(mentions.starts, mentions.ends, syntax.heads(mentions))
    rows = np.zeros(len(mentions), dtype=ROW)
    if len(mentions):
        word_uses = np.frombuffer(bytes(map(lexicon().uses.get, lower, repeat(0))), dtype=np.uint8)
        _fill_places(rows, document, mentions)
        _fill_attributes(rows, document, words, lower, syntax, mentions)
        _fill_strings(rows, word_ids, word_uses, syntax, mentions)
        _fill_relations(rows, word_uses, syntax, mentions)
        for column in _KEYS:
            np.copyto(rows[column], -1 - rows["index"], where=rows[column] == NO_KEY)
    return MentionTable(mentions, rows, word_ids)


def _ids(strings: list[str]) -> IntArray:
    """For each string, the position of its first occurrence."""
    first: dict[str, int] = {}
    return np.fromiter(map(first.setdefault, strings, count()), dtype=np.int32, count=len(strings))


def _fill_places(rows: Rows, document: Document, mentions: Mentions) -> None:
    index = np.arange(len(mentions), dtype=np.int32)
    sentences = np.searchsorted(document.sentence_starts, mentions.starts, side="right") - 1
    rows["index"], rows["start"], rows["end"], rows["sentence"] = index, mentions.starts, mentions.ends, sentences
    if document.speakers:
        rows["speaker"] = _ids(list(document.speakers))[sentences]
    # Mentions are ordered by start, so one lies in an earlier one exactly if it ends no later than all before it.
    nested = np.zeros(len(mentions), dtype=bool)
    nested[1:] = mentions.ends[1:] <= np.maximum.accumulate(mentions.ends)[:-1]
    rows["nested"] = nested
    rows["outermost"] = np.maximum.accumulate(np.where(nested, 0, index))


def _fill_attributes(
    rows: Rows, document: Document, words: list[str], lower: list[str], syntax: Syntax, mentions: Mentions
) -> None:
    unknown = [""] * len(words)
    tags, feats, entity_types = document.xpos or unknown, document.feats or unknown, unknown.copy()
    for start, end, entity_type in sorted(document.named_entities or (), key=lambda span: span[0] - span[1]):
        entity_types[start:end] = [entity_type] * (end - start)
    name, numeral = int(WordClass.name), int(WordClass.number)
    described = []
    for start, end, head, word_class in zip(
        np.maximum(mentions.starts, mentions.heads - _PHRASE_REACH).tolist(),
        np.minimum(mentions.ends, mentions.heads + _PHRASE_REACH + 1).tolist(),
        mentions.heads.tolist(),
        syntax.word_classes[mentions.heads].tolist(),
        strict=True,
    ):
        is_name = word_class == name or "postype=proper" in feats[head]
        if (is_name or word_class == numeral) and start <= head < end:
            phrase = tuple(words[start:end])
            described.append(of_phrase(phrase, head - start, is_name, tags[head], feats[head], entity_types[head]))
        else:
            described.append(of_word(lower[head], word_class, tags[head], feats[head], entity_types[head]))
    columns = np.fromiter(chain.from_iterable(described), dtype=np.int32).reshape(len(described), -1).T
    for column, values in zip(Attributes._fields, columns, strict=True):
        rows[column] = values
    rows["ancestry"] = _ANCESTRY[rows["semantic_class"]]
    rows["animacy"] = _ANIMACY[rows["semantic_class"]]


def _fill_strings(rows: Rows, word_ids: IntArray, uses: NDArray[np.uint8], syntax: Syntax, mentions: Mentions) -> None:
    starts, ends, heads = mentions.starts, mentions.ends, mentions.heads
    # Corpora differ on whether "John 's" or "John" is the mention.
    ends = ends - ((uses[ends - 1] == Use.possessive_marker) & (ends - starts > 1))
    hashes = _scramble(word_ids)
    rows["head_word"] = word_ids[heads]
    rows["string"] = _span_keys(hashes, np.ones(len(uses), dtype=bool), starts, ends)
    is_article = (uses >= Use.definite) & (uses <= Use.demonstrative)
    rows["bare_string"] = _span_keys(hashes, ~is_article, starts, ends)
    modifying = np.where(_MODIFIES[syntax.word_classes], hashes, np.uint64(0))
    sums = _running_sums(modifying)
    rows["modifiers"] = _keys(sums[ends] - sums[starts] - modifying[heads])
    bits = np.append(np.uint64(1) << (hashes >> np.uint64(58)), np.uint64(0))
    spans = np.stack([mentions.starts, mentions.ends], axis=1).ravel()
    rows["word_mask"] = np.bitwise_or.reduceat(bits, spans)[::2]


def _scramble(word_ids: IntArray) -> NDArray[np.uint64]:
    hashes = (word_ids.astype(np.uint64) + np.uint64(1)) * np.uint64(_BASE)
    return (hashes ^ hashes >> np.uint64(29)) * np.uint64(_BASE)


def _running_sums(values: NDArray[np.uint64]) -> NDArray[np.uint64]:
    sums = np.zeros(len(values) + 1, dtype=np.uint64)
    np.cumsum(values, out=sums[1:])
    return sums


def _span_keys(hashes: NDArray[np.uint64], kept: NDArray[np.bool_], starts: IntArray, ends: IntArray) -> IntArray:
    """A polynomial hash of each span's kept words, from running sums: linear however deeply mentions nest."""
    powers = np.cumprod(np.where(kept, np.uint64(_BASE), np.uint64(1)))
    inverse_powers = np.cumprod(np.append(np.uint64(1), np.where(kept, np.uint64(_INVERSE_BASE), np.uint64(1))))
    sums = _running_sums(hashes * powers * kept)
    return _keys((sums[ends] - sums[starts]) * inverse_powers[starts])


def _keys(hashes: NDArray[np.uint64]) -> IntArray:
    return np.where(hashes == 0, NO_KEY, (hashes >> np.uint64(33)).astype(np.int32))


def _fill_relations(rows: Rows, uses: NDArray[np.uint8], syntax: Syntax, mentions: Mentions) -> None:
    starts, ends, heads = mentions.starts, mentions.ends, mentions.heads
    size = len(uses)
    governors = rows["governor"] = syntax.parents[heads]
    roles = rows["role"] = np.where(syntax.has_copula[heads], Role.predicate, syntax.roles[heads])
    is_pronoun = rows["kind"] == Kind.pronoun

    def dependants(role: Role) -> IntArray:
        """For each token, its last dependant in this role. The extra slot is NONE's."""
        found = np.full(size + 1, NONE, dtype=np.int32)
        tokens = np.flatnonzero(syntax.roles == role)
        found[syntax.parents[tokens]] = tokens
        found[size] = NONE
        return found

    determiners = np.where(uses[starts] <= Use.quantifier, uses[starts], Determiner.none)
    determiners[dependants(Role.possessor)[heads] >= starts] = Determiner.possessive
    rows["determiner"] = np.where(is_pronoun, Determiner.none, determiners)

    conjunctions = np.append(0, np.cumsum(uses == Use.conjunction))
    last_conjunct = dependants(Role.conjunct)[heads]
    coordinated = (last_conjunct > heads) & (last_conjunct < ends) & (conjunctions[ends] > conjunctions[heads])
    coordinated |= (heads + 2 < ends) & (uses[np.minimum(heads + 1, size - 1)] == Use.conjunction) & is_pronoun
    for column, value in _COORDINATION.items():
        rows[column][coordinated] = value

    headed_by = np.full(size + 1, NONE, dtype=np.int32)  # the longest mention that a token heads
    headed_by[heads[::-1]] = rows["index"][::-1]
    is_longest = headed_by[heads] == rows["index"]
    apposed = np.where(syntax.roles[heads] == Role.appositive, headed_by[governors], NONE)
    rows["appositive_of"] = np.where(apposed != NONE, apposed, _set_off_by_comma(rows, uses, syntax))
    # UD makes the subject a dependant of the predicate; the other schemes hang both on the verb.
    on_verb = (roles == Role.predicate) | ((roles == Role.object) & (uses[governors] == Use.copula))
    clauses = np.where(syntax.has_copula[heads], heads, np.where(on_verb, governors, NONE))
    rows["predicate_of"] = np.where(is_longest, headed_by[dependants(Role.subject)[clauses]], NONE)


def _set_off_by_comma(rows: Rows, uses: NDArray[np.uint8], syntax: Syntax) -> IntArray:
    """The thesis's rule for apposition, which needs no tree: a name, a comma, and a phrase without a verb."""
    starts, ends = rows["start"], rows["end"]
    names = np.flatnonzero(rows["kind"] == Kind.name)
    name_ending_at = np.full(len(uses) + 1, NONE, dtype=np.int32)
    name_ending_at[ends[names]] = names
    verbs = np.append(0, np.cumsum(syntax.word_classes == WordClass.verb))
    before = np.maximum(starts - 1, 0)
    renames = (uses[before] == Use.comma) & (verbs[ends] == verbs[starts]) & (rows["determiner"] != Determiner.none)
    has_no_other_role = (rows["role"] == Role.other) | (rows["role"] == Role.appositive)
    return np.where(renames & has_no_other_role, name_ending_at[before], NONE)
