"""Telling that a text is plainly not English.

A wrong verdict costs a text all its links. Unknown words alone prove nothing, since jargon and lists are full of them.
So English function words must be all but missing, and something must stand in their place.
"""

from fastcoref._ext.text.words import WordTable, familiarity, hash_words
from fastcoref.core.notes import NOT_ENGLISH
from fastcoref.text.lexicon import Tokens

# No word is on two lists, and none of the first two is common in the other's languages. Accents do not count.
_ENGLISH = """
    the and that with this from which they she it its his him their them you your who what when where why how there
    these those are were been being have has would could should not but by at about into after than our said to of
    he her
"""
_OTHERS = """
    und das dem ein eine einen einem einer ist nicht sich sie ich wir mit auf auch nach weil dass aber oder wird sind
    sein seine seinen ihr ihre ihren hatte zu im bei noch nur wie zum zur aus er es dann wenn hij zij een het niet zijn
    haar naar ook maar dat voor aan uit zich heeft ik je ze hem mijn nog toen wel om met og och det som til till ikke
    inte jeg jag hun han har av att ett pa fra sig seg sin sitt henne hennes hans hade hadde blev ble eller et
    est dans qui que pas elle il ils elles avec pour sur sa ce cette mais nous vous ont etait sont avait ne se lui
    ihn ihm sehr kein uns ces ses tres bien tout mucho muito dele dela um bardzo velmi
    leur chez aux au un en une una por para con su sus como pero muy esta este fue ella ellos porque cuando sobre entre
    lo habia tambien che per non sono gli alla nel nella suo sua lei anche questo aveva piu uma nao ele ela foi com
    seu em os na ao pelo pela nie jest jak przez jego jej ktory jsem jsou byl byla ale od po za ja oli ei etta mutta
    kun az egy nem hogy bir ve bu icin ile cok yang dan dengan untuk tidak itu ini dia cu din pe si
"""
_PARTICLES = "de del della der den des di da do dos du el la las le los van von al"  # English has them inside names
_COUNTS = len(_ENGLISH.split()), len(_OTHERS.split())
_TABLE = WordTable(hash_words([*_ENGLISH.split(), *_OTHERS.split(), *_PARTICLES.split()]))


NOTE = f"{NOT_ENGLISH}, the only language that the model knows, so it makes no links; try the model `multilingual`"


def is_foreign(tokens: Tokens) -> bool:
    """The tokens were read through English word vectors."""
    assert tokens.document.offsets is not None
    counts = familiarity(tokens.index, tokens.words, tokens.document.offsets, _TABLE, *_COUNTS)
    count, english, others, distinct, letters, unknown, other_script = counts
    if english > 0.07 * count:  # English prose has a quarter
        return False
    has_other_words = distinct >= 3 and others >= max(2, 0.08 * count, 3 * english)
    is_unknown = count >= 8 and unknown > 0.6 * letters and english < 0.02 * count
    return has_other_words or is_unknown or other_script > max(8, 0.6 * letters)
