from collections.abc import Callable

from fastcoref.core.clustering import IntArray

class Rows:
    # One per word; "" stands for "_":
    words: list[str]
    lemmas: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    deprels: list[str]
    ids: IntArray
    heads: IntArray  # -1 for "_", -2 for anything else that is no number
    lines: IntArray  # index of the word's line
    spaces: IntArray  # 0 for SpaceAfter=No, else 1
    entities: list[tuple[int, int, str]]  # word, index of the line, value of Entity
    dialect: list[tuple[int, int, str]]  # word, index of the line, an item of MISC that may mark a mention otherwise
    comments: list[tuple[int, str]]  # next word, line
    others: list[tuple[int, int, str]]  # rows whose ID is no integer: next word, index of the line, line
    def __init__(self, lines: list[str], repair: Callable[[int], str], keywords: tuple[str, ...] = ()) -> None: ...
