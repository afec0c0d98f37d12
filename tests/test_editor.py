import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fastcoref.core.clustering import NONE, int_array
from fastcoref.core.document import Document
from fastcoref.core.editor import FOLLOW, STAY, Editor
from tests.support import chain_clustering


def editor_of(labels):
    spans = [(token, token + 1) for token in range(len(labels))]
    return Editor(Document.from_tokens([["word"] * len(labels)]), chain_clustering(spans, labels), lambda _: ["ranked"])


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from([FOLLOW, STAY, 0, 1, 2, 5])), min_size=1, max_size=12))
def test_moves_leave_a_forest_whose_trees_are_the_entities(drawn):
    labels, moves = zip(*drawn, strict=True)
    editor = editor_of(labels)
    old, wanted = editor.clustering, []
    for label, antecedent, move in zip(old.labels, old.antecedents, moves, strict=True):
        wanted.append(move if move >= 0 else wanted[antecedent] if move == FOLLOW and antecedent != NONE else label)
    editor.move(int_array(moves), np.where(np.array(moves) >= 0, 0.5, np.nan), "moved")
    new = editor.clustering
    assert (np.equal.outer(new.labels, new.labels) == np.equal.outer(wanted, wanted)).all()
    for mention, antecedent in enumerate(new.antecedents):
        if wanted.index(wanted[mention]) == mention:
            assert antecedent == NONE
        else:
            assert 0 <= antecedent < mention and wanted[antecedent] == wanted[mention]
            assert 0 < new.probabilities[mention] <= 1


def test_evidence_follows_its_mention():
    editor = editor_of([0, 1, 0, 2])
    editor.move(int_array([STAY, STAY, STAY, 1]), [np.nan, np.nan, np.nan, 0.5], "moved")
    editor.keep(np.array([0, 1, 3]))
    assert editor.clustering.labels.tolist() == [0, 1, 1]
    assert (editor.evidence(1), editor.evidence(2), editor.clustering.probabilities[2]) == (["ranked"], ["moved"], 0.5)
