"""Learns who speaks.

LitBank and GUM give speakers for short passages. Long exchanges are learned from whole novels with no annotation: some
of the tags that name a speaker, and of the calls that name a hearer, are hidden, and must be predicted from the rest.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array

import fastcoref
from bench.recipes import sources
from fastcoref._ext.core.entities import NAMES, tabulate
from fastcoref._ext.dialogue import turn_taking
from fastcoref._ext.dialogue.scene import (
    BY_ACTION,
    BY_NAME,
    BY_PRONOUN,
    OF_CANDIDATES,
    OF_STEPS,
    UNTAGGED,
    VALUES,
    Scene,
)
from fastcoref._ext.neural.profiles import ADDRESSEE, AT_GROUP, SPEAKER, TURN_START
from fastcoref._ext.text.quotations import DEPTH
from fastcoref._ext.text.words import PRONOUN, SPEECH_VERB
from fastcoref.core.clustering import NONE, Clustering
from fastcoref.core.document import Document
from fastcoref.models.base import Options
from fastcoref.models.neural import NeuralModel
from fastcoref.models.neural.training.tuning import without_layers
from fastcoref.models.revise.speakers import Speakers

Mask = NDArray[np.bool_]
Table = NDArray[np.float64]
Ranked = tuple[Speakers, Clustering]  # a text's stage for speakers, and the clusters that it gets

_HIDDEN_CALLS = 0.6
_EXCERPTS = 120  # from a novel
_ANNOTATED = 3.0  # how many hidden tags an annotated turn is worth
_PENALTY = 10.0  # on the square of a weight's distance from where it starts
_ITERATIONS = 45
_NEVER = 6  # the value of "last told of" for someone who has not come on yet
_NEVER_AND_UNTAGGED = 15  # and that of "last told of, by tag"
# In a book, "the doctor" who speaks mostly has a name, even if the ranker has not found it. No passage can teach that.
_UNNAMED, _IN_A_BOOK = [1, 5, 7], 2.5


@dataclass(frozen=True, eq=False)
class Example:
    scene: Scene
    # (turns, candidates): who may be each. All may, where it is not known.
    speakers: Mask
    hearers: Mask
    weight: float


def _allowed(is_right: Mask, is_known: Mask) -> Mask:
    """The first candidate is right if no other is."""
    is_right[:, 0] = ~is_right[:, 1:].any(axis=1)
    return is_right | ~is_known[:, None]


def ranked(model: NeuralModel, document: Document) -> Iterator[Ranked]:
    """Nothing for a text with no quotations."""
    clustering, _, revisions = next(model.answers([(document, None)], Options()))
    return ((stage, clustering) for stage in revisions if isinstance(stage, Speakers))


def from_novel(stage: Speakers, clustering: Clustering, random: np.random.Generator, share: float = 0.25) -> Example:
    """``share`` of the tags that are names get hidden."""
    whole = stage.scene(clustering)
    tags, calls = random.random((2, len(whole.tags)))
    is_called = (whole.calls != NONE) & (whole.calls != whole.tags)
    hidden = np.array([(whole.kinds == BY_NAME) & (tags < share), is_called & (calls < _HIDDEN_CALLS)])
    scene = stage.scene(clustering, hidden.astype(np.uint8))
    speakers = _allowed(scene.people == whole.tags[:, None], hidden[0])
    return Example(scene, speakers, _allowed(scene.people == whole.calls[:, None], hidden[1]), 1.0)


def from_annotation(stage: Speakers, answer: Clustering, key: Clustering, speakers: np.ndarray) -> Example:
    """``speakers`` has the key's entity for each token that it speaks, or NONE.

    A candidate is right if most of its mentions that the key has are the speaker's; of several, those with a name.
    If none is, the fault mostly lies in the model's links, and the turn teaches nothing.
    """
    assert answer.attributes is not None
    scene, spans = stage.scene(answer), zip(key.mentions.starts, key.mentions.ends, key.labels.tolist(), strict=True)
    in_key = {int(end) - 1: label for start, end, label in spans if end - start <= 3}
    in_key |= dict(zip(key.mentions.heads.tolist(), key.labels.tolist(), strict=True))
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    is_third = ~np.isin(answer.attributes[:, AT_GROUP], (SPEAKER, ADDRESSEE))
    is_third |= stage.tokens.quotations[DEPTH, answer.mentions.heads] == 0  # or the narrator
    for head, label in zip(answer.mentions.heads[is_third].tolist(), answer.labels[is_third].tolist(), strict=True):
        if head in in_key:
            votes[label][in_key[head]] += 1
    names = np.append(tabulate(answer.labels, answer.attributes)[:, NAMES], 0)
    meant = np.full(len(names), NONE)
    for label, each in votes.items():
        meant[label] = each.most_common(1)[0][0]
    wanted = speakers[stage.turns[:, TURN_START] + 1]
    is_right = meant[scene.people] == wanted[:, None]
    by_name = is_right & (names[scene.people] > 0)
    is_right = np.where(by_name[:, 1:].any(axis=1, keepdims=True), by_name, is_right)
    return Example(
        scene, _allowed(is_right, (wanted != NONE) & is_right[:, 1:].any(axis=1)), np.ones_like(is_right), _ANNOTATED
    )


def litbank(data: Path) -> Iterator[tuple[Document, np.ndarray]]:
    for path in sorted((sources.licensed(data, "litbank") / "conll").iterdir()):
        (document,) = fastcoref.read(path)
        assert document.gold is not None
        starts, gold = document.sentence_starts.tolist(), document.gold
        label_of = dict(
            zip(
                zip(gold.mentions.starts.tolist(), gold.mentions.ends.tolist(), strict=True),
                gold.labels.tolist(),
                strict=True,
            )
        )
        rows = [
            line.split("\t")
            for folder in ("tsv", "quotations")
            for line in (data / "litbank" / folder / f"{path.stem}.ann").read_text(encoding="utf-8").splitlines()
        ]
        spans = {
            row[1]: (starts[int(row[2])] + int(row[3]), starts[int(row[4])] + int(row[5]) + 1)
            for row in rows
            if row[0] in ("MENTION", "QUOTE")
        }
        entities = {row[2]: label_of.get(spans.get(row[1], (0, 0)), NONE) for row in rows if row[0] == "COREF"}
        speakers = np.full(len(document.words), NONE)
        for row in rows:
            if row[0] == "ATTRIB":
                speakers[slice(*spans[row[1]])] = entities.get(row[2], NONE)
        yield replace(document, name=path.stem), speakers


def gum(model: NeuralModel, data: Path) -> Iterator[tuple[Document, np.ndarray]]:
    """A quotation's speaker is the subject of the verb of speech that governs it, or else its own "I"."""
    for document in sources.gum(data, "train"):
        assert document.gold is not None and document.parents is not None and document.deprels is not None
        problem, parents = model.prepare(document, None)[2], document.parents
        tokens = model.tagger.lexicon.read(document)
        is_verb, is_own = (
            tokens.listed(SPEECH_VERB),
            (tokens.listed(PRONOUN) == SPEAKER) & (tokens.quotations[DEPTH] == 1),
        )
        label_at = dict(zip(document.gold.mentions.heads.tolist(), document.gold.labels.tolist(), strict=True))
        subjects = {int(parents[head]): label for head, label in label_at.items() if document.deprels[head] == "nsubj"}
        speakers = np.full(len(tokens), NONE)
        for start, end, _ in problem.profiles.quotations.tolist():
            verbs = [verb for verb in parents[start:end].tolist() if not start <= verb < end and is_verb[verb]]
            own = (label_at.get(token, NONE) for token in range(start, end) if is_own[token])
            speakers[start:end] = [*(subjects.get(verb, NONE) for verb in verbs), *own, NONE][0]
        yield document, speakers


def annotated(model: NeuralModel, texts: Iterable[tuple[Document, np.ndarray]]) -> Iterator[Example]:
    for document, speakers in texts:
        if (speakers != NONE).any() and not any(title in document.name for title in sources.HELD_OUT):
            assert document.gold is not None
            plain = replace(without_layers(document), speakers=None, addressees=None)
            yield from (from_annotation(*each, document.gold, speakers) for each in ranked(model, plain))


def _ranked_text(model: NeuralModel, text: str) -> Iterator[Ranked]:
    return ranked(model, model.tokenise(Document("novel", text=text)))


def excerpts(model: NeuralModel, texts: Iterable[str]) -> Iterator[Ranked]:
    """Scenes of a few paragraphs, each from a narration on, resolved on their own."""
    for text in texts:
        paragraphs = re.split(r"\n\s*\n", text)
        is_speech = [paragraph.lstrip()[:1] in "\"“‘'" for paragraph in paragraphs]
        starts = [
            place for place in range(len(paragraphs)) if not is_speech[place] and sum(is_speech[place : place + 5]) >= 3
        ]
        for number, start in enumerate(starts[:: max(1, len(starts) // _EXCERPTS)]):
            yield from _ranked_text(model, "\n\n".join(paragraphs[start : start + 6 + number % 10]))


def from_excerpts(answers: Iterable[Ranked], random: np.random.Generator) -> Iterator[Example]:
    """Only those that introduce their people, as a text that was written to stand alone does."""
    for stage, answer in answers:
        example = from_novel(stage, answer, random, 0.4)
        is_known = ~np.concatenate([example.speakers, example.hearers]).all(axis=1)
        is_stranger = example.scene.values[:, :, OF_CANDIDATES.index("last told of")] == _NEVER
        is_stranger[:, 0] = True
        if (
            is_known.any()
            and not np.concatenate([example.speakers & is_stranger, example.hearers & is_stranger])[is_known].any()
        ):
            yield example


def starting_weights() -> dict[str, Table]:
    """What the weights are drawn towards. The corpora are small, and a hidden tag is not quite like no tag."""
    weights = {name: np.zeros((VALUES, 2)) for name in OF_CANDIDATES}
    weights |= {name: np.zeros((VALUES, turn_taking.MOVES)) for name in OF_STEPS}
    weights["is the tag"][3 * BY_NAME : 3 * BY_NAME + 3, 0] = 14
    weights["is the tag"][3 * BY_NAME + 3 :, 0] = 2
    weights["is the description"][[3, 4, 7, 8], 0] = 2  # "a voice", "the waiter"
    weights["is of the family"][1, 0] = 2
    weights["setting"][1, [turn_taking.KEEP, turn_taking.SWAP]] = 6, 3  # after a short line that no mark closes
    weights["owns the description"][1] = -3, 1
    for name in ("subject before", "subject after"):
        weights[name][[3, 4, 9, 10], 0] = 2, 4, 2, 4  # in the paragraph of an untagged turn: a pronoun, a name
    weights["tag"][3 * BY_ACTION + 1, turn_taking.ANOTHER_TO_SPEAKER] = 1
    weights["gender of the tag"][3, 0] = -4
    weights["is called"][1:] = weights["is spoken to"][1:] = -3, 3
    weights["is spoken of"][1] = -2
    weights["setting"][:, turn_taking.AFRESH] = -2
    weights["setting"][10:18, turn_taking.SWAP] = 4
    weights["tag"][3 * UNTAGGED + 1, turn_taking.SWAP] = 2  # an author leaves the tag out where turns alternate
    weights["is the tag"][3 * BY_PRONOUN : 3 * BY_PRONOUN + 3, 0] = 2
    weights["standing, by tag"][:5] = -1
    weights["setting"][[0, 7, 9], turn_taking.KEEP] = 6
    return weights


def _one_hot(tables: list[NDArray[np.uint8]]) -> csr_array:
    """A row for each candidate or step, and a column for each value of each feature."""
    columns = np.concatenate([table.reshape(-1, table.shape[-1]) for table in tables])
    width = columns.shape[1]
    indices = (columns + VALUES * np.arange(width, dtype=np.int32)).ravel()
    starts = np.arange(0, len(indices) + 1, width, dtype=np.int32)
    return csr_array((np.ones(len(indices), dtype=np.float32), indices, starts), (len(columns), VALUES * width))


def fit(examples: list[Example], start: dict[str, Table], iterations: int = _ITERATIONS) -> dict[str, Table]:
    """Maximises the probability of the known speakers, summed over all hearers and unknown speakers."""
    examples = [example for example in examples if len(example.speakers)]
    candidates = _one_hot([example.scene.values for example in examples])
    steps = _one_hot([example.scene.steps for example in examples])
    origin, split = np.concatenate([table.ravel() for table in start.values()]), 2 * candidates.shape[1]
    # A feature that fires on every row would otherwise set the size of all steps.
    counts = [
        np.repeat(matrix.sum(axis=0) / rows, width)
        for matrix, rows, width in ((candidates, 12, 2), (steps, 3, turn_taking.MOVES))
    ]
    scale = 1 / np.sqrt(10 * _PENALTY + np.concatenate(counts))

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        shift = scaled * scale
        flat = (origin + shift).astype(np.float32)
        roles = np.exp((candidates @ flat[:split].reshape(-1, 2)).astype(np.float64)).reshape(steps.shape[0], -1, 2)
        moves = np.exp((steps @ flat[split:].reshape(-1, turn_taking.MOVES)).astype(np.float64))
        total, first = _PENALTY / 2 * shift @ shift, 0
        for example in examples:
            people, rows = example.scene.people, slice(first, first := first + len(example.speakers))
            speaking, hearing = (roles[rows, :, role] * (people != NONE) for role in (0, 1))
            free = turn_taking.marginals(people, speaking, hearing, moves[rows])
            known = turn_taking.marginals(people, speaking * example.speakers, hearing * example.hearers, moves[rows])
            roles[rows, :, 0], roles[rows, :, 1], moves[rows], gap = (
                example.weight * (a - b) for a, b in zip(free, known, strict=True)
            )
            total += gap
        slopes = (candidates.T @ roles.reshape(-1, 2).astype(np.float32), steps.T @ moves.astype(np.float32))
        return total, (np.concatenate([slope.ravel() for slope in slopes]) + _PENALTY * shift) * scale

    best = minimize(loss, np.zeros_like(origin), jac=True, method="L-BFGS-B", options={"maxiter": iterations})
    print(f"{steps.shape[0]:,} turns, loss {best.fun:,.0f} after {best.nit} steps")
    tables = np.split(origin + best.x * scale, np.cumsum([table.size for table in start.values()])[:-1])
    return {name: table.reshape(VALUES, -1) for name, table in zip(start, tables, strict=True)}


def learned(model: NeuralModel, data: Path) -> dict[str, np.ndarray]:
    random = np.random.default_rng(0)
    texts = [path.read_text(encoding="utf-8") for path in sources.novels(data)]
    passages = [*annotated(model, litbank(data)), *annotated(model, gum(model, data))]
    novels = [from_novel(*each, random) for text in texts for each in _ranked_text(model, text)]
    start = starting_weights()
    start["is the description"][_UNNAMED, 0] -= _IN_A_BOOK
    books = fit(passages + novels, start)
    start = {name: table.copy() for name, table in books.items()}
    start["is the description"][_UNNAMED, 0] += _IN_A_BOOK
    start["last told of"][_NEVER] -= 2  # a scene brings its people on before they talk
    scenes = fit(passages + list(from_excerpts(excerpts(model, texts), random)), start)
    # Chosen on LitBank's held-out passages, where they raise the right speakers from 210 to 230 of 288.
    scenes["last told of, by tag"][_NEVER_AND_UNTAGGED, 0] -= 2
    scenes["is called"][2, 0] -= 1
    scenes["subject before"][4, 0] += 1  # a name acts in the paragraph: few annotated passages keep their paragraphs
    return as_arrays(scenes, books)


def as_arrays(*both: dict[str, Table]) -> dict[str, np.ndarray]:
    parts = {"speakers.roles": OF_CANDIDATES, "speakers.moves": OF_STEPS}
    return {part: np.float16([[weights[name] for name in names] for weights in both]) for part, names in parts.items()}
