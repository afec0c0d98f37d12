"""Short German texts from model-written patterns. In old plays, an opening "Es" seldom refers to anything."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from fastcoref.core.clustering import Clustering, Mentions, int_array
from fastcoref.core.document import Document
from fastcoref.text.language import Language

# For each kind of thing: its neuter, masculine and feminine nouns, and what can be said of it. [These] are mentions.
_KINDS = [
    (
        "Baby Kätzchen Pferd Fräulein Opfer Mitglied Schaf Fohlen Brüderchen Kaninchen Enkelkind",
        "Hund Kater Junge Gast Säugling Esel", "Katze Person Geisel Stute Waise Ziege",
        "stand vor [der Tür]|lief über [die Wiese]|hatte [großen Hunger]|wartete lange|blieb stehen|zitterte"
        "|kam nicht zurück|ist erst seit gestern hier|sah sich um|fraß kaum|wurde schnell gesund"
        "|suchte [~ Platz]|trank [etwas Wasser]|war sehr scheu",
    ),
    (
        "Gericht Ministerium Team Museum Krankenhaus Parlament Institut Orchester Land Amt Theater Werk",
        "Verein Konzern Verlag Ausschuss Staat Betrieb", "Behörde Bank Partei Schule Stadt Regierung",
        "tagt in [Bonn]|beschäftigt [achtzig Leute]|lehnte [den Antrag] ab|will sparen|hat [hohe Schulden]"
        "|wurde neu geordnet|änderte [~ Plan]|prüft [den Fall]|teilte nichts mit|sucht [neue Räume]"
        "|feiert [~ Geburtstag]|stellt [niemanden] ein",
    ),
    (
        "Haus Buch Auto Schiff Bild Fahrrad Gerät Klavier Zelt Boot Kleid Regal",
        "Wagen Tisch Schrank Koffer Ofen Mantel", "Uhr Lampe Maschine Truhe Kamera Jacke",
        "gehört [einem Nachbarn]|ist sehr alt|kostete [ein Vermögen]|wurde gestern verkauft|stammt aus [Italien]"
        "|sieht neu aus|hat [~ Wert] verloren|muss repariert werden|steht noch da|war stark beschädigt"
        "|wiegt nicht viel",
    ),
]  # fmt: skip
_FORMS = [("Das Ein Dieses", "Es", "seinen"), ("Der Ein Dieser", "Er", "seinen"), ("Die Eine Diese", "Sie", "ihren")]
_EMPTY = (
    "Es regnete stark", "Es wurde dunkel", "Es gab [keinen Streit]", "Es ist schon spät", "Es geht um [viel Geld]",
    "Es gibt [viele Fragen]", "Es schneite", "Es ist unklar , warum", "Es kamen [viele Leute]",
)  # fmt: skip
_JOINS = (" . ", " . ", " . ", " , aber ", " , denn ")


def documents(count: int, language: Language) -> Iterator[Document]:
    rng = random.Random(0)
    for _ in range(count):
        (*nouns, said), gender = rng.choice(_KINDS), rng.choice([0, 0, 0, 1, 2])
        articles, pronoun, owner = _FORMS[gender]
        first, *others = rng.sample(said.split("|"), rng.choice([2, 2, 3]))
        text = f"[* {rng.choice(articles.split())} {rng.choice(nouns[gender].split())}] {first}"
        for each in others:
            join, clause = rng.choice(_JOINS), rng.choice(_EMPTY) if rng.random() < 0.25 else f"[* {pronoun}] {each}"
            text += join + (clause if "." in join else re.sub("[A-Z]", lambda hit: hit[0].lower(), clause, count=1))
        yield _annotated(text.replace("~", f"[* {owner}]") + " .", language)


def _annotated(text: str, language: Language) -> Document:
    """The mentions with a star are one entity. A head is a mention's last word."""
    words, opened, rows = list[str](), list[tuple[int, bool]](), list[tuple[int, ...]]()
    for piece in re.findall(r"\[\*?|\]|[^\s\[\]]+", text):
        if piece[0] == "[":
            opened.append((len(words), piece == "[*"))
        elif piece == "]":
            start, is_subject = opened.pop()
            rows.append((start, len(words), len(words) - 1, 0 if is_subject else len(rows) + 1))
        else:
            words.append(piece)
    starts, ends, heads, labels = map(int_array, zip(*sorted(rows, key=lambda row: (row[0], -row[1])), strict=True))
    gold = Clustering(Mentions(starts, ends, heads), int_array(np.unique(labels, return_inverse=True)[1]))
    document = language.tokenise(Document("pattern", text=re.sub(" (?=[.,])", "", " ".join(words))))
    assert list(document.words) == words
    return replace(document, gold=gold)
