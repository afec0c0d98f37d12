"""Learns who speaks: ``python -m bench.recipes.speakers [--model NAME]`` rewrites fastcoref/data/speakers.json.

LitBank and GUM give speakers for short passages. Long exchanges are learned from whole novels with no annotation: some
of the tags that name a speaker, and of the calls that name a hearer, are hidden, and must be predicted from the rest.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import click
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

import fastcoref
from bench.common import data_folder
from fastcoref._ext.books import turn_taking
from fastcoref.books import revision
from fastcoref.books.features import BY_NAME, UNTAGGED, Features, Hidden, Scene
from fastcoref.books.identity import who_is_who
from fastcoref.books.people import People
from fastcoref.books.prose import Mask
from fastcoref.books.reading import Reading, heads_of
from fastcoref.books.speakers import WEIGHTS, Table
from fastcoref.books.usage import Usage
from fastcoref.core.clustering import NONE, Clustering
from fastcoref.core.document import Document
from fastcoref.models.neural.training.tuning import without_layers
from fastcoref.text.story_words import I_WORDS, SPEECH_VERBS

# Novels of the Project Dialogism Novel Corpus, on which speakers are measured.
HELD_OUT = """alices_adventures anne_of_green age_of_innocence the_awakening daisy_miller emma_brat howards_end
    man_who_was_thursday night_and_day oliver_twist persuasion dorian_gray pride_and_prejudice room_with_a_view
    sense_and_sensibility sport_of_the_gods invisible_man""".split()  # noqa: SIM905
_VALUES = 32  # more than any feature has
_HIDDEN_CALLS = 0.6
_EXCERPTS = 120  # from a novel
_ANNOTATED = 3.0  # how many hidden tags an annotated turn is worth
_PENALTY = 10.0  # on the square of a weight's distance from where it starts
_ITERATIONS = 45


@dataclass(frozen=True, eq=False)
class Example:
    features: Features
    # (turns, candidates): who may be each. All may, where it is not known.
    speakers: Mask
    hearers: Mask
    weight: float


def _allowed(is_right: Mask, is_known: Mask) -> Mask:
    """The first candidate is right if no other is."""
    is_right[:, 0] = ~is_right[:, 1:].any(axis=1)
    return is_right | ~is_known[:, None]


def _people(document: Document, answer: Clustering) -> tuple[Reading, People]:
    reading = Reading(document, answer)
    usage = Usage(reading, answer)
    persons = who_is_who(reading, answer, usage)
    return reading, People(reading, usage, revision.by_names(reading, usage, answer, persons, True)[0], persons != NONE)


def from_novel(document: Document, answer: Clustering, random: np.random.Generator, share: float = 0.25) -> Example:
    """``share`` of the tags that are names get hidden."""
    reading, people = _people(document, answer)
    scene = Scene(reading, people)
    tags, calls = random.random((2, len(scene.tags)))
    is_called = (scene.called != NONE) & (scene.called != scene.tags)
    hidden = Hidden((scene.kinds == BY_NAME) & (tags < share), is_called & (calls < _HIDDEN_CALLS))
    features = Scene(reading, people, hidden).features()
    speakers = _allowed(features.people == scene.tags[:, None], hidden.tags)
    return Example(features, speakers, _allowed(features.people == scene.called[:, None], hidden.calls), 1.0)


def from_annotation(document: Document, answer: Clustering, key: Clustering, speakers: np.ndarray) -> Example:
    """``speakers`` has the key's entity for each token that it speaks, or NONE.

    A candidate is right if most of its mentions that the key has are the speaker's; of several, those with a name.
    If none is, the fault mostly lies in the model's links, and the turn teaches nothing.
    """
    reading, people = _people(document, answer)
    features = Scene(reading, people).features()
    in_key = dict(zip(heads_of(key.mentions).tolist(), key.labels.tolist(), strict=True))
    in_key |= {
        end - 1: label
        for start, end, label in zip(
            key.mentions.starts.tolist(), key.mentions.ends.tolist(), key.labels.tolist(), strict=True
        )
        if end - start <= 3 and end - 1 not in in_key
    }
    votes: defaultdict[int, Counter[int]] = defaultdict(Counter)
    for head, label in zip(
        people.heads[~people.is_participant].tolist(), people.labels[~people.is_participant].tolist(), strict=True
    ):
        if head in in_key:
            votes[label][in_key[head]] += 1
    meant = np.full(people.size + 1, NONE)
    for label, each in votes.items():
        meant[label] = each.most_common(1)[0][0]
    wanted = speakers[reading.turns.starts + 1]
    is_right = meant[features.people] == wanted[:, None]
    by_name = is_right & (people.names[features.people] > 0)
    is_right = np.where(by_name[:, 1:].any(axis=1, keepdims=True), by_name, is_right)
    return Example(
        features, _allowed(is_right, (wanted != NONE) & is_right[:, 1:].any(axis=1)), np.ones_like(is_right), _ANNOTATED
    )


def litbank(data: Path) -> Iterator[tuple[Document, np.ndarray]]:
    for path in sorted((data / "litbank" / "conll").iterdir()):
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


def gum(folder: Path) -> Iterator[tuple[Document, np.ndarray]]:
    """A quotation's speaker is the subject of the verb of speech that governs it, or else its own "I"."""
    for document in fastcoref.read(folder):
        assert document.gold is not None and document.parents is not None and document.deprels is not None
        quotes, parents, words = Reading(document, document.gold).quotes, document.parents, document.words
        label_at = dict(zip(document.gold.mentions.heads.tolist(), document.gold.labels.tolist(), strict=True))
        subjects = {int(parents[head]): label for head, label in label_at.items() if document.deprels[head] == "nsubj"}
        speakers = np.full(len(words), NONE)
        for start, end in zip(quotes.starts.tolist(), quotes.ends.tolist(), strict=True):
            verbs = [
                verb for verb in parents[start:end].tolist() if not start <= verb < end and words[verb] in SPEECH_VERBS
            ]
            own = [
                token for token in range(start, end) if words[token].lower() in I_WORDS and not quotes.is_nested[token]
            ]
            found = [*(subjects.get(verb, NONE) for verb in verbs), *(label_at.get(token, NONE) for token in own), NONE]
            speakers[start:end] = found[0]
        yield document, speakers


def annotated(resolver: fastcoref.Resolver, texts: Iterable[tuple[Document, np.ndarray]]) -> Iterator[Example]:
    for document, speakers in texts:
        if (speakers != NONE).any() and not any(title in document.name for title in HELD_OUT):
            assert document.gold is not None
            plain = replace(without_layers(document), speakers=None, addressees=None)
            answer = resolver._model.cluster(plain, None, resolver._options)
            yield from_annotation(plain, answer, document.gold, speakers)


def _texts(data: Path) -> Iterator[str]:
    paths = sorted((data / "novels").iterdir())
    return (path.read_text(encoding="utf-8") for path in paths if not any(title in path.name for title in HELD_OUT))


def _resolved(resolver: fastcoref.Resolver, text: str) -> tuple[Document, Clustering]:
    """The model's own answer, which nothing has corrected."""
    document = resolver._model.tokenise(Document("novel", text=text))
    return document, resolver._model.cluster(document, None, resolver._options)


def excerpts(resolver: fastcoref.Resolver, data: Path) -> Iterator[tuple[Document, Clustering]]:
    """Scenes of a few paragraphs, each from a narration on, resolved on their own."""
    for text in _texts(data):
        paragraphs = re.split(r"\n\s*\n", text)
        is_speech = [paragraph.lstrip()[:1] in "\"“‘'" for paragraph in paragraphs]
        starts = [
            place for place in range(len(paragraphs)) if not is_speech[place] and sum(is_speech[place : place + 5]) >= 3
        ]
        for number, start in enumerate(starts[:: max(1, len(starts) // _EXCERPTS)]):
            yield _resolved(resolver, "\n\n".join(paragraphs[start : start + 6 + number % 10]))


def from_excerpts(answers: Iterable[tuple[Document, Clustering]], random: np.random.Generator) -> Iterator[Example]:
    """Only those that introduce their people, as a text that was written to stand alone does."""
    for document, answer in answers:
        example = from_novel(document, answer, random, 0.4)
        is_known = ~np.concatenate([example.speakers, example.hearers]).all(axis=1)
        if is_known.any() and not np.concatenate([example.speakers, example.hearers])[is_known, 0].any():
            yield example


def starting_weights(features: Features) -> dict[str, Table]:
    """What the weights are drawn towards. The corpora are small, and a hidden tag is not quite like no tag."""
    weights = {name: np.zeros((_VALUES, 2)) for name in features.of_candidates}
    weights |= {name: np.zeros((_VALUES, turn_taking.MOVES)) for name in features.of_steps}
    weights["is the tag"][3 * BY_NAME : 3 * BY_NAME + 3, 0] = 14
    weights["is the tag"][3 * BY_NAME + 3 :, 0] = 2
    weights["is the description"][5:9, 0] = weights["is the description"][13:17, 0] = 2  # "a voice", "the waiter"
    weights["is of the family"][1, 0] = 2
    weights["setting"][1, [turn_taking.KEEP, turn_taking.SWAP]] = 6, 3  # after a short line that no mark closes
    weights["owns the description"][1] = -3, 1
    for name in ("subject before", "subject after"):
        weights[name][[3, 4, 9, 10], 0] = 2  # in the paragraph of an untagged turn
    weights["gender of the tag"][3, 0] = -4
    weights["is called"][1:] = weights["is spoken to"][1:] = -3, 3
    weights["setting"][:, turn_taking.AFRESH] = -2
    weights["setting"][10:18, turn_taking.SWAP] = 4
    weights["tag"][3 * UNTAGGED + 1, turn_taking.SWAP] = 2  # an author leaves the tag out where turns alternate
    weights["is the pronoun"][1:5, 0] = 1
    weights["standing"][:2] = -1
    weights["setting"][[0, 7, 9], turn_taking.KEEP] = 6
    return weights


def _one_hot(tables: list[dict[str, np.ndarray]]) -> csr_array:
    """A row for each candidate or step, and a column for each value of each feature."""
    columns = np.column_stack([np.concatenate([table[name].ravel() for table in tables]) for name in tables[0]])
    width = columns.shape[1]
    indices = (columns + _VALUES * np.arange(width, dtype=np.int32)).ravel()
    starts = np.arange(0, len(indices) + 1, width, dtype=np.int32)
    return csr_array((np.ones(len(indices), dtype=np.float32), indices, starts), (len(columns), _VALUES * width))


def fit(examples: list[Example], start: dict[str, Table], iterations: int = _ITERATIONS) -> dict[str, Table]:
    """Maximises the probability of the known speakers, summed over all hearers and unknown speakers."""
    examples = [example for example in examples if len(example.speakers)]
    candidates = _one_hot([example.features.of_candidates for example in examples])
    steps = _one_hot([example.features.of_steps for example in examples])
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
            people, rows = example.features.people, slice(first, first := first + len(example.speakers))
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
    return {name: table.reshape(_VALUES, -1) for name, table in zip(start, tables, strict=True)}


def learn(passages: list[Example], novels: list[Example], scenes: list[Example]) -> None:
    """The weights for short texts start from those for books."""
    books = fit(passages + novels, starting_weights(novels[0].features))
    short = fit(passages + scenes, books)

    def written(weights: dict[str, Table]) -> str:
        rows = {name: (table.round(2) + 0.0).tolist() for name, table in weights.items()}
        return json.dumps(rows, separators=(",", ":")).replace("]],", "]],\n")

    WEIGHTS.write_text(f'{{"version": 1,\n"books": {written(books)},\n"short texts": {written(short)}}}\n', "utf-8")


@click.command()
@click.option("--model", default="default", help="The model whose mentions and links the features read.")
def main(model: str) -> None:
    resolver, data = fastcoref.load(model), data_folder()
    random = np.random.default_rng(0)
    learn(
        [*annotated(resolver, litbank(data)), *annotated(resolver, gum(data / "gum" / "train"))],
        [from_novel(*_resolved(resolver, text), random) for text in _texts(data)],
        list(from_excerpts(excerpts(resolver, data), random)),
    )


if __name__ == "__main__":
    main()
