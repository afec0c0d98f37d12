"""Small annotated documents, for the tests of the published systems. None needs the shipped model."""

import random
import re
from dataclasses import replace

import numpy as np

from fastcoref.core.clustering import NONE, Clustering, Mentions, int_array, mention_order, number_by_appearance
from fastcoref.core.document import Document
from fastcoref.models.classic.mentions.encode import encode


def annotated(spans, labels, **layers):
    starts, ends = int_array(spans).reshape(-1, 2).T
    order = mention_order(starts, ends)
    mentions = Mentions(int_array(starts[order]), int_array(ends[order]), np.full(len(order), NONE, dtype=np.int32))
    return Document(
        "made",
        gold=Clustering(mentions, number_by_appearance(np.unique(labels, return_inverse=True)[1][order])),
        **layers,
    )


def parse(*sentences):
    """Sentences such as "[1 Ann/NNP/2/nsubj ] ran/VBD/0/root": word/tag/head/relation, with mentions in brackets."""
    tokens, starts, opened, spans, labels = [], [0], [], [], []
    for sentence in sentences:
        for piece in sentence.split():
            if re.fullmatch(r"\[\d*", piece):
                opened.append((len(tokens), piece[1:] or f"alone at {len(tokens)}+{len(opened)}"))
            elif piece == "]":
                start, label = opened.pop()
                spans.append((start, len(tokens)))
                labels.append(label)
            else:
                word, tag, head, relation = (*piece.split("/"), "0", "root")[:4]
                tokens.append((word, tag, starts[-1] + int(head) - 1 if int(head) else NONE, relation))
        starts.append(len(tokens))
    words, tags, parents, relations = map(list, zip(*tokens, strict=True))
    layers = {"xpos": tags, "parents": int_array(parents), "deprels": relations}
    return annotated(spans, labels, words=words, sentence_starts=int_array(starts), **layers)


def table_of(document):
    return encode(document, document.gold.mentions)


_WORDS = """he/PRP she/PRP it/PRP they/PRP I/PRP you/PRP we/PRP her/PRP$ himself/PRP that/DT the/DT the/DT a/DT these/DT
    some/DT red/JJ dog/NN dogs/NNS woman/NN company/NN city/NN zorb/NN Mary/NNP John/NNP Smith/NNP Mr./NNP IBM/NNP
    Paris/NNP Corp/NNP May/NNP 8/CD 1999/CD 2009/CD 's/POS ,/, and/CC is/VBZ ran/VBD""".split()  # noqa: SIM905
_RELATIONS = ["nsubj", "obj", "appos", "conj", "cop", "nmod:poss", "amod", "xcomp", "dep"]


def random_document(seed, sentences=12):
    """Nonsense in which every feature takes its values: random words, trees, and nested or crossing mentions."""
    rng = random.Random(seed)
    words, parents, starts, spans = [], [], [0], set()
    for _ in range(sentences):
        first, size = len(words), rng.randint(1, 9)
        words += rng.choices(_WORDS, k=size)
        order = rng.sample(range(first, first + size), size)
        tree = {token: rng.choice(order[:place]) if place else NONE for place, token in enumerate(order)}
        parents += [tree[token] for token in sorted(tree)]
        for start in rng.choices(order, k=rng.randint(0, 5)):
            spans.add((start, min(start + rng.choice([1, 1, 2, 3, 5]), len(words))))
        starts.append(len(words))
    return annotated(
        sorted(spans),
        [rng.randrange(len(spans) // 3 + 1) for _ in spans],
        words=[word.split("/")[0] for word in words],
        xpos=[word.split("/")[1] for word in words],
        deprels=rng.choices(_RELATIONS, k=len(words)),
        parents=int_array(parents),
        sentence_starts=int_array(starts),
        speakers=rng.choices(["A", "B"], k=sentences),
    )


_CAST = [("Mary", "she"), ("John", "he"), ("Susan", "she"), ("Peter", "he"), ("Linda", "she"), ("Robert", "he")]
_THINGS = "table car book lamp door window bottle chair hammer boat coat clock".split()  # noqa: SIM905


def story(seed, sentences=14):
    """A learnable text: names recur, a pronoun means the last person named, and "the X" an earlier "an X"."""
    rng = random.Random(seed)
    cast, person, seen, lines = rng.sample(_CAST, 3), None, set(), []
    for _ in range(sentences):
        if person is None or rng.random() < 0.6:
            person = rng.choice(cast)
            subject = f"{person[0]}/NNP"
        else:
            subject = f"{person[1]}/PRP"
        thing = rng.randrange(len(_THINGS))
        phrase = f"{'the' if thing in seen else 'a'}/DT/4/det {_THINGS[thing]}/NN/2/obj"
        lines.append(f"[{_CAST.index(person)} {subject}/2/nsubj ] saw/VBD [{thing + 10} {phrase} ] ././2/punct")
        seen.add(thing)
    return replace(parse(*lines), name=f"story-{seed}")
