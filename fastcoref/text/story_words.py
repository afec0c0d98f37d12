"""The English words that fastcoref/books reads: titles, kin, verbs of speech, and what only looks like a name."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

NICKNAMES = Path(__file__).parent.parent / "data" / "nicknames.txt"  # a line has a given name, then its nicknames

UNKNOWN, MALE, FEMALE = 0, 1, 2


def _words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


class Title(NamedTuple):
    name: str  # one for all its spellings
    gender: int


_TITLES = {
    MALE: """mr/mister/misther/mistah/mas'r/massa/monsieur/m/herr/signor/señor/senor master sir lord king prince
        duke earl count baron marquis squire father/fr brother uncle grandfather/grandpa don emperor pope""",
    FEMALE: """mrs/mis/missis/missus/misses/mistress/madame/madam/mme/frau/signora/señora ms lady dame queen princess
        miss/mademoiselle/mlle/ma'amselle/fräulein/signorina duchess countess baroness marchioness empress mother
        sister aunt/auntie/aunty grandmother/grandma/granny widow""",
    UNKNOWN: """dr/doctor professor/prof captain/capt/cap'n colonel/col general/gen major lieutenant/lt sergeant/sgt
        corporal admiral president senator/sen governor/gov mayor judge justice reverend/rev/parson bishop inspector
        officer detective constable cousin nurse minister secretary chancellor representative/rep hon/honourable
        messrs""",
}
TITLES = {
    spelling: Title(group.split("/")[0], gender)
    for gender, listing in _TITLES.items()
    for group in listing.split()
    for spelling in group.split("/")
}
TITLES_IN_LOWER_CASE = _words("aunt uncle")
TITLES_OF_GIVEN_NAMES = _words("sir dame don king queen prince princess")
TITLES_OF_EITHER_NAME = _words("miss master lady lord aunt uncle cousin sister brother")
RANKS = _words("captain colonel general major lieutenant sergeant corporal admiral inspector constable")
# One person may bear two titles of a set. Any other two that have a gender belong to two people.
LIKE_TITLES = (_words("ms mrs"), _words("ms miss"), _words("miss aunt"), _words("mr uncle"), _words("mrs widow"),
               _words("mr squire"), _words("mrs mother"), _words("lord earl"), _words("lady countess"))  # fmt: skip
PARTICLES = _words("de du da di del della la le van von der den bin al el")
SUFFIXES = _words("esq esquire")

PRONOUN_GENDERS = {
    **dict.fromkeys(("he", "him", "his", "himself"), MALE),
    **dict.fromkeys(("she", "her", "hers", "herself"), FEMALE),
}
NOUN_GENDERS = {
    **dict.fromkeys(_words("""
        man gentleman boy lad fellow chap youth father papa pa dad daddy son brother husband uncle nephew grandfather
        sir master mister lord lordship king prince duke squire landlord waiter footman butler clergyman policeman
        coachman monsieur"""), MALE),
    **dict.fromkeys(_words("""
        woman lady girl lass maid maiden mother mamma mama ma mom mum daughter sister wife aunt niece grandmother widow
        madam madame ma'am miss mistress missus ladyship queen princess duchess landlady housekeeper matron hostess
        mademoiselle"""), FEMALE),
}  # fmt: skip
GROUPS = _words("""
    people men women children folk folks family crowd company party police others both all everybody everyone nobody
    none anybody anyone couple audience public gentlemen""")
ANYONE = _words("""
    man woman girl boy lady gentleman child fellow lad youth other latter former first second third voice stranger
    person father mother son daughter brother sister wife husband friend visitor speaker one elder younger""")
I_WORDS = _words("i me my mine myself")
YOU_WORDS = _words("you your yours yourself thou thee thy thine thyself")

SPEECH_VERBS = _words("""
    say says said saying sez ask asks asked asking reply replies replied replying answer answers answered answering
    tell tells told telling cry cries cried crying exclaim exclaims exclaimed exclaiming whisper whispers whispered
    whispering shout shouts shouted shouting add adds added adding continue continues continued explain explains
    explained explaining remark remarks remarked remarking observes observed observing returns returned rejoins
    rejoined murmurs murmured murmuring mutters muttered muttering repeats repeated repeating declares declared
    declaring demands demanded inquires inquired enquired insists insisted interrupts interrupted interposed begins
    began wrote writes stated states stating noted notes noting commented responded responds recalled recalls suggests
    suggested announced claimed claims thought thinks sighed laughed protested retorted retorts resumed pursued urged
    pleaded called calling screamed shrieked roared growled snapped stammered faltered gasped groaned sobbed echoed
    agreed assented admitted confessed concluded argued argues warned warns mused reflected ejaculated quoth spoke
    persisted objected remonstrated queried yelled drawled grumbled chuckled ventured begged entreated tweeted
    described according speak speaks speaking observe piped breathed
    hissed snarled sneered wailed moaned whimpered bawled bellowed thundered blurted prompted proposed ordered commanded
    implored reiterated asserted affirmed averred conceded confided corrected countered hinted interjected lamented
    mumbled panted promised wondered""")
TERMS_OF_ENDEARMENT = _words("dear dearest darling poor good old young little sweet my own")
# Capitalised where they stand, and no one's name.
NO_NAMES = TERMS_OF_ENDEARMENT | _words("""
    ah aha alas amen ay aye bah bless bravo come damn eh er farewell fie goodbye gracious ha hah hallo halloa hark hello
    hem hey hi hm hmm ho hullo humph hurrah hush la lo lor nay no nonsense nope o oh oho ok okay pah please pooh-pooh
    pray prithee pshaw sh thank thanks tis tush tut twas ugh uh um well whew why wot ya yah ye yea yeah yep yes
    chapter volume book part monday tuesday wednesday thursday friday saturday sunday christmas january february
    september october november december aw gee gosh golly halloo holla holloa hoorah hooray humbug ow whoa""")
# People swear by these, and seldom meet them.
OATHS = _words("god heaven heavens lord gawd lawd providence christ jesus jove gad goodness nature fate devil almighty")
OFFICES = _words("chancellor director general governor justice leader minister officer president secretary")
PLACES = _words("""
    abbey avenue bank bay bridge castle church city club college company cottage county court farm gardens grange grove
    hall hill hospital hotel house inn island lane lodge manor mill park place river road square station street town""")
ELISIONS = _words("em tis twas twere twill twould twasn't tisn't taint cause cos bout til till un im er ere n round")
CONTINUING_VERBS = _words("add adds added continue continues continued resumed pursued went proceeded repeated again")
ANSWERING_VERBS = _words("reply replies replied answer answers answered returned rejoined retorted responded assented")
DIMINUTIVE_ENDINGS = ("", "y", "ie", "ey", "sy", "sie", "kin", "kins")
GENERATIONS = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr"}
KIN = _words("father mother aunt uncle grandfather grandmother wife husband guardian master mistress")  # "my ..."


@cache
def formal_names() -> dict[str, frozenset[str]]:
    """For each nickname, the names for which it stands."""
    found: dict[str, set[str]] = {}
    for name, *nicknames in map(str.split, NICKNAMES.read_text(encoding="utf-8").splitlines()):
        for nickname in nicknames:
            found.setdefault(nickname, set()).add(name)
    return {nickname: frozenset(names) for nickname, names in found.items()}
