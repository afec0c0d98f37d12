"""Fits a shipped model's thresholds and probabilities, on the licensed genres of GUM's dev part."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from bench.recipes import corpora, sources
from fastcoref.analysis.pairs import Pairs
from fastcoref.core.clustering import NONE, int_array
from fastcoref.core.document import Document
from fastcoref.core.editor import Editor
from fastcoref.models.base import Options
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.tuning import UNTUNED, fit_scaling, tuned, without_layers
from fastcoref.models.revise.participants import Rule, layout_moves
from fastcoref.resolver import Resolver
from fastcoref.scoring.alignment import Aligner

Judged = tuple[dict[str, float], bool]  # features, and whether the answer was right

_NEAR, _FAR = 15, 10  # each mention is paired with so many just before it, and so many drawn from further back


def calibrated(model: NeuralModel, data: Path) -> NeuralModel:
    dev, names = sources.gum(data, "dev"), model.to_record().settings["names"]
    model = model.changed(names=names | {"calibration": UNTUNED["calibration"]})
    answers = [model.cluster(without_layers(document), None, Options()) for document in dev]
    model = model.changed(names=names | {"calibration": fit_scaling(dev, answers, of_names=True)})
    model = tuned(model, dev, "conll", ontonotes=list(corpora.ontogum(data, "dev", dev)))
    return with_pairs_and_turns(model, data)


def with_pairs_and_turns(model: NeuralModel, data: Path) -> NeuralModel:
    dev, cases = sources.gum(data, "dev"), defaultdict[str, list[Judged]](list)
    for pairs, earlier, later, right in judged_pairs(Resolver(model), dev):
        case, features = pairs.features(earlier, later)
        cases[case].append((features, right))
    # The rules of the layout learn nothing from train, and dev has too few conversations for the rarer ones.
    talks = [each for each in sources.gum(data, "train") + dev if len(set(each.speakers or ()) - {""}) > 1]
    turns = _regression([row for document in talks for row in _judged_turns(model, document)])
    return model.changed(pairs={case: _regression(rows) for case, rows in sorted(cases.items())}, turns=turns)


def _regression(rows: Sequence[Judged]) -> dict[str, float]:
    names = list(dict.fromkeys(name for features, _ in rows for name in features))
    line = LogisticRegression(fit_intercept=False, max_iter=1000)
    line.fit([[features.get(name, 0) for name in names] for features, _ in rows], [right for _, right in rows])
    return dict(zip(names, line.coef_[0].round(3).tolist(), strict=True))


def judged_pairs(resolver: Resolver, documents: Iterable[Document]) -> Iterator[tuple[Pairs, int, int, bool]]:
    """A pair is right if the annotation has both mentions, matched by head, in one entity."""
    random = np.random.default_rng(0)
    for document in documents:
        clustering = resolver.resolve(without_layers(document))._clustering
        aligner, count = Aligner(document, document.gold, by_head=True), len(clustering.labels)
        key = aligner.side(document.gold, True)
        response = aligner.side(replace(clustering, labels=int_array(np.arange(count))), True)
        in_key, in_response = aligner.match(key, response)
        entities = np.full(count, NONE)
        entities[response.labels[in_response]] = key.labels[in_key]
        pairs = Pairs(document, clustering)
        for later in range(count):
            near = max(later - _NEAR, 0)
            for earlier in [*random.permutation(near)[:_FAR].tolist(), *range(near, later)]:
                yield pairs, earlier, later, entities[earlier] == entities[later] != NONE


def _judged_turns(model: NeuralModel, document: Document) -> Iterator[Judged]:
    """The document is typed as "Name: words" lines. A participant's entity is that of most of their "I"."""
    assert document.gold is not None and document.speakers is not None
    turns, places, length = list[list[str]](), [], 0
    for word, sentence in zip(document.words, document.sentence_of_tokens().tolist(), strict=True):
        if not turns or turns[-1][0] != document.speakers[sentence]:
            turns.append([document.speakers[sentence]])
            length += len(turns[-1][0]) + 2 * bool(turns[-1][0])
        turns[-1].append(word)
        places.append(length)
        length += len(word) + 1
    typed = model.tokenise(Document.from_turns([(speaker, " ".join(words)) for speaker, *words in turns]))
    editor = Editor(typed, model.cluster(typed, None, Options()), lambda _: [])
    moves, gold = layout_moves(editor), document.gold
    by_place = {places[head]: label for head, label in zip(gold.mentions.heads, gold.labels.tolist(), strict=True)}
    entities = [by_place.get(place) for place in typed.offsets[editor.clustering.mentions.heads, 0].tolist()]
    votes = defaultdict[str | int, Counter[int | None]](Counter)
    for move, entity in zip(moves, entities, strict=True):
        if move.rule is Rule.SPEAKER:
            votes[move.entity][entity] += 1
    for move, entity in zip(moves, entities, strict=True):
        if move.rule and move.entity in votes:  # a label is its speaker's, so only their number sets its weight
            yield move.features, move.rule is Rule.LABEL or entity == votes[move.entity].most_common(1)[0][0]
