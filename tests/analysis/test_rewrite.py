import json
import re
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref import pronoun_edits, replace_pronouns
from tests.paths import ROOT
from tests.support import parse, result_of

CASES = (ROOT / "tests" / "cases" / "replace-pronouns.jsonl").read_text(encoding="utf-8").splitlines()

# A marked text, and how its resolved form ends.
REWRITTEN = [
    # Possessives
    ("{1 Oona} won. The cup is {1 hers}.", "is Oona's."),
    ("{1 The twins} won. It is {1 theirs}.", "is the twins'."),
    ("{1 The children} lost {1 their} keys.", "the children's keys."),
    ("{1 The Smiths} sold {1 their} car.", "the Smiths' car."),
    ("{1 Ida and Tomas} sold {1 their} car.", "Ida and Tomas's car."),
    ("{1 The boss} lost {1 their} keys.", "the boss's keys."),
    ("{1 The mill} shut {1 its} doors.", "the mill's doors."),
    ("{1 Tom} won. The cup is {1 his}.", "is Tom's."),
    ("{1 Anna's} dog bit {1 her}.", "bit Anna."),
    ("{1 Anna's} dog ate {1 her} hat.", "ate Anna's hat."),
    ("{1 The twins'} dog bit {1 them}.", "bit the twins."),
    ("{1 McDonald's} closed. We miss {1 it} and {1 its} chips.", "miss McDonald's and McDonald's chips."),
    ("{1 Oona} didn’t oil {1 her} bicycle.", "Oona’s bicycle."),
    # "her"
    ("{1 Ann} came. We gave {1 her} the key.", "gave Ann the key."),
    ("{1 Ann} came. We gave {1 her} flowers.", "gave Ann flowers."),
    ("{1 Ann} came. We gave {1 her} keys to Tom.", "gave Ann's keys to Tom."),
    ("{1 Ann} came. We told {1 her} parents.", "told Ann's parents."),
    ("{1 Ann} came. We let {1 her} go.", "let Ann go."),
    ("{1 Ann} came. We saw {1 her} running.", "saw Ann running."),
    ("{1 Ann} came. It made {1 her} happy.", "made Ann happy."),
    ("{1 Ann} came. We met {1 her} happy dog.", "met Ann's happy dog."),
    ("{1 Ann} came. We thanked {1 her} warmly.", "thanked Ann warmly."),
    ("{1 Ann} came. We met {1 her} family.", "met Ann's family."),
    ("{1 Ann} came to {1 her} newly built house.", "Ann's newly built house."),
    ("{1 Ann} came. We drove {1 her} home.", "drove Ann home."),
    pytest.param(
        "{1 Ann} lay on {1 her} back.",
        "on Ann's back.",
        marks=pytest.mark.xfail(strict=True, reason="the tagger misreads the owner"),
    ),
    ("{1 Ann} came. We saw {1 her} yesterday.", "saw Ann yesterday."),
    ("{1 Ann} came. We saw {1 her} last week.", "saw Ann last week."),
    ("{1 Ann} came. We see {1 her} every day.", "see Ann every day."),
    ("{1 Ann} came with {1 her} own car.", "Ann's own car."),
    ("{1 Ann} came with {1 her} “friend”.", "Ann’s “friend”."),
    ("{1 Ann} came against {1 her} will.", "Ann's will."),
    ("{1 Ann} lost {1 her}\nkeys.", "Ann's\nkeys."),
    ("{1 Ann} came. We praised {1 her}\n\nChapter Two", "praised Ann\n\nChapter Two"),
    ("{1 Ann} came. We fed {2 {1 her} chickens}.", "fed Ann's chickens."),
    ("{1 Ann} came. We fed {1 her} {2 chickens}.", "fed Ann chickens."),
    ("{1 Ann} enjoyed {1 her} stay.", "Ann's stay."),
    ("{1 Ann} came. We let {1 her} stay.", "let Ann stay."),
    ("{1 Ann} came. We helped {1 her} cross the road.", "helped Ann cross the road."),
    ("{1 Ann} came. We gave {1 her} 5 dollars.", "gave Ann 5 dollars."),
    # Contractions
    ("{1 Tom} rang. {1 He}'s late.", "Tom is late."),
    ("{1 Tom} rang. {1 He's} not coming.", "Tom is not coming."),
    ("{1 Tom} rang. {1 He}’s never been late.", "Tom has never been late."),
    ("{1 Tom} rang. {1 He}'s lost the key.", "Tom has lost the key."),
    ("{1 Tom} rang. {1 He}'s finished.", "Tom's finished."),
    ("{1 Tom} rang . {1 He} 's late .", "Tom is late ."),
    ("{1 Ann} said {1 she}'d go.", "Ann would go."),
    ("{1 Ann} said {1 she}'d already left.", "Ann had already left."),
    ("{1 Ann} said {1 she}'d better go.", "Ann had better go."),
    ("{1 Ann} said {1 she}'ll go.", "Ann will go."),
    ("{1 The twins} say {1 they}'re late.", "the twins are late."),
    ("{1 The twins} say {1 they}'ve won.", "the twins have won."),
    ("{1 The firm} says {1 they}'re hiring.", "the firm is hiring."),
    ("{1 Kit} said {1 they} left.", "said Kit left."),
    ("{1 Kit} said {1 they} are late.", "said Kit is late."),
    ("{1 Kit Marsh} paints. {1 They} live here and teach there.", "Kit Marsh lives here and teaches there."),
    ("{1 Kit Marsh} paints. Do {1 they} sell prints?", "Does Kit Marsh sell prints?"),
    # Capitals
    ("{1 ANN} WON. {1 SHE}'S GLAD OF {1 HER} CUP.", "ANN IS GLAD OF ANN'S CUP."),
    ("{1 Ann} won. {1 SHE} WON!", "ANN WON!"),
    ("{1 THE FERRY} SINKS\nWe saw {1 it}.", "saw the ferry."),
    ("{1 ANN} WINS\n{1 Ann} said {1 she} won.", "said Ann won."),
    ("We like {1 eBay}. {1 It} grew.", "eBay grew."),
    ("We met {1 de Gaulle}. {1 He} spoke.", "De Gaulle spoke."),
    ("We met {1 the welder}. “{1 He} is good.”", "“The welder is good.”"),
    ("{1 The Lord} is good, and we praise {1 Him}.", "praise the Lord."),
    ("We saw {1 The Hague} and liked {1 it}.", "liked The Hague."),
    ("{1 Dogs} bark. We like {1 them}.", "like dogs."),
    ("{1 Romans} built it. We thank {1 them}.", "thank Romans."),
    ("{1 Water} is cheap. We drink {1 it}.", "drink water."),
    ("{1 Paris} is big. We like {1 it}.", "like Paris."),
    ("{1 Hope} came, full of hope. We like {1 her}.", "like Hope."),
    ("{1 Will} came. We like {1 him}.", "like Will."),
    ("{1 May} came. We like {1 her}.", "like May."),
    ("{1 The US} is big. We like {1 it}.", "like the US."),
    ("{1 NASA} is big. We like {1 it}.", "like NASA."),
    ("{1 Old houses} leak. We like {1 them}.", "like old houses."),
    ("{1 Beijing} is big. We like {1 it}.", "like Beijing."),
    ("{1 Clement's aunt} came. We like {1 her}.", "like Clement's aunt."),
    # Short names
    ("{1 Lio Brandt, a painter,} came. {1 He} sat.", ". Lio Brandt sat."),
    ("{1 Lio Brandt — a painter} — came. {1 He} sat.", ". Lio Brandt sat."),
    ("{1 Lio Brandt, 54}, came. {1 He} sat.", ". Lio Brandt sat."),
    ("{1 The man who sold {1 his} farm} came. {1 He} sat.", "who sold the man's farm came. The man sat."),
    ("{1 The man I met} came. {1 He} sat.", ". The man sat."),
    ("{1 The man in the hat} lost {1 his} dog.", "lost the man's dog."),
    ("{1 The house built in 1900} fell. {1 It} was old.", ". The house was old."),
    ("We sold {1 the car that Tom had bought}. {1 It} was old.", ". The car was old."),
    ("{1 The mayor of Leeds} came. {1 She} sat.", ". The mayor of Leeds sat."),
    ("{1 The master of {1 his} fate} came. {1 He} sat.", ". The master sat."),
    ("{1 Ludwig van Beethoven} came. {1 He} sat.", ". Ludwig van Beethoven sat."),
    ("{1 Martin Luther King, Jr.} came. We heard {1 him}.", "heard Martin Luther King, Jr."),
    ("{1 Acme Inc.} grew. {1 It} hires.", ". Acme Inc. hires."),
    ("{1 J. R. Hart} came. {1 He} sat.", ". J. R. Hart sat."),
    ("{1 Dr. Ruth Adler} spoke. {1 Adler} left. {1 She} ran.", ". Dr. Ruth Adler ran."),
    ("{1 Adler} spoke. {1 Ruth Adler} left. {1 She} ran.", ". Ruth Adler ran."),
    ("{1 Bob} came. {1 Ann} sat. {1 Ann} ate. {1 She} left.", ". Ann left."),
    ("{1 Anna\r\nMarsh} came. {1 She} sat.", ". Anna Marsh sat."),
    ("{1 Rene\u0301e O'Hara} came. {1 She} sat.", ". Rene\u0301e O'Hara sat."),
    ("We read {1 “Gone with the Wind”}. {1 It} is long.", ". “Gone with the Wind” is long."),
    ("We read {1 Of Mice and Men}. {1 It} is short.", ". Of Mice and Men is short."),
    ("{1 A red kite} rose. {1 It} dipped.", ". The red kite dipped."),
    ("{1 A lot of people} came. {1 They} sat.", ". A lot of people sat."),
    ("She likes {1 jazz}. {1 It} calms her.", ". Jazz calms her."),
    ("{1 My aunt} came. {1 The baker} sat. {1 She} ate.", ". The baker ate."),
    ("{1 She} is {1 Anna}. {1 She} bakes.", "She is Anna. Anna bakes."),
    ("{1 Mr.} Hart came. {1 The guest} sat. {1 He} ate.", ". The guest ate."),
    ("{1 Poor Ann} came. {1 Ann} sat. {1 She} ate.", ". Ann ate."),
    ("{1 Janet} came." + " {1 My aunt} sat." * 11 + " {1 She} ate.", ". My aunt ate."),
    ("{1 Arsenal} won. {1 The Gunners} cheer. {1 They} are glad.", ". The Gunners are glad."),
    ("{1 The mayor, Ruth Adler,} came. {1 She} sat.", ". Ruth Adler sat."),
    ("{1 A nurse named Bo} came. {1 She} sat.", ". Bo sat."),
    ("{1 My neighbour Tom} came. {1 He} sat.", ". Tom sat."),
    ("{1 The former President} came. {1 He} sat.", ". The former President sat."),
    ("{1 Some students} came. {1 They} sat.", ". The students sat."),
    ("{1 Some of the students} came. {1 They} sat.", ". Some of the students sat."),
    ("Ann plays {1 chess}. Tom hates {1 it}.", "hates chess."),
    # Coordination
    ("{1 Ida, Ravi and Tom} came. {1 They} sat.", ". Ida, Ravi and Tom sat."),
    ("{1 Ida, Ravi, and Tom, who cook,} came. {1 They} sat.", ". Ida, Ravi, and Tom sat."),
    ("{1 Ida, who cooks, and Ravi (12)} came. {1 They} sat.", ". Ida and Ravi sat."),
    ("{1 The twins, Ida and Ravi,} came. {1 They} sat.", ". The twins sat."),
    ("{1 The men who came and went} slept. {1 They} snored.", ". The men snored."),
    ("{1 Lio, painter and poet,} came. {1 He} sat.", ". Lio sat."),
    # Names that hold pronouns
    ("{1 Tom} came. {2 {1 He} and Ida} ate. We saw {2 them}.", "saw Tom and Ida."),
    ("{1 Tom} rang {2 {1 his} aunt}. {3 {2 Her} dog} barked. {3 It} bit.", ". Tom's aunt's dog bit."),
    ("We met {1 the welder}. {2 {1 His} aunt} came. We like {2 her}.", "like the welder's aunt."),
    ("{1 He} came. {2 {1 His} aunt} sat. We like {2 her}.", "like his aunt."),
    ("{1 {2 Her} husband}, {1 the baker}, met {2 {1 his} wife}. {2 She} sat.", ". The baker's wife sat."),
    ("We saw {1 Ann}. _{1 She}_ sat.", "_Ann_ sat."),
]

UNCHANGED = [
    "{1 {2 Her} husband} met {2 {1 his} wife}. {1 He} smiled.",
    "{1 The dam burst}. {1 It} shocked us.",
    "{1 The dam burst.} {1 It} shocked us.",
    "{1 Prices rise}. {1 It} worries us.",
    "Prices {1 rise}. {1 It} worries us.",
    "The dam {1 collapsed}. {1 It} shocked us.",
    "We hear that {1 the dam has burst} and {1 it} shocks us.",
    "We hear {1 Tom sold the farm}, and {1 it} shocks us.",
    "{1 It} is hard {1 to say why}.",
    "{1 It} is clear {1 that he left}.",
    "She {1 left the farm}. {1 It} shocked us.",
    "{1 Every child} lost {1 their} key.",
    "{1 Nobody} lost {1 his} key.",
    "{1 Someone} rang. {1 They} left.",
    "{1 That} is odd. {1 It} is.",
    "{1 She} is {1 a baker}. {1 She} is rich.",
    "{1 My family} said {1 they} are late.",
    "{1 The firm} says {1 they} hire.",
    "{1 Tom} left, didn't {1 he}?",
    "{1 A pupil} brings {1 his} or {1 her} pen.",
    "{1 A pupil} knows that s/{1 he} may go.",
    "{1 Vera} saw the {1 her}d and the ot{1 her} one.",
    "{1 The department} grew. We call {1 IT} often.",
    "{1 The twins} hurt {1 themselves}.",
    "{1 Noor} said: “{1 I} lost {1 my} key, and {1 you} know it.”",
]


@pytest.mark.parametrize("case", [json.loads(line) for line in CASES], ids=lambda case: case["kind"])
def test_reported_kinds_of_fault(case):
    assert replace_pronouns(case["text"], case["clusters"]) == case["expected"]


@pytest.mark.parametrize(("marked", "ending"), REWRITTEN)
def test_rewritten(marked, ending):
    assert replace_pronouns(*parse(marked))[-len(ending) :] == ending


@pytest.mark.parametrize("marked", UNCHANGED)
def test_unchanged(marked):
    text, clusters = parse(marked)
    assert replace_pronouns(text, clusters) == text


def test_pronouns_can_be_kept_with_the_name_in_brackets():
    text, clusters = parse("{1 The cook} lost {1 her} hat. {1 She}'s sad.")
    expected = "The cook lost her [the cook] hat. She's [the cook] sad."
    assert replace_pronouns(text, clusters, keep_pronouns=True) == expected


def test_clusters_come_in_any_order_and_container():
    text, clusters = parse("{1 Oona} oiled {1 her} bicycle.")
    for given_as in (np.array(clusters), [clusters[0][::-1] * 2, []], (set(each) for each in clusters)):
        assert replace_pronouns(text, given_as) == "Oona oiled Oona's bicycle."
    assert replace_pronouns(text, result_of("{1 Oona} oiled {1 her} bicycle.").clusters) == "Oona oiled Oona's bicycle."


@pytest.mark.parametrize(
    "clusters",
    [
        [[(0, 99)]],
        [[(-1, 2)]],
        [[(3, 1)]],
        [[(2, 2)]],
        [[(0.0, 2.0)]],
        [[(0, 1, 2)]],
        [["Oona"]],
        [(0, 4)],
        [[None]],
        None,
    ],
)
def test_invalid_clusters_are_refused(clusters):
    with pytest.raises(fastcoref.FastcorefError, match="cluster"):
        replace_pronouns("Oona sat.", clusters)


def test_bytes_are_refused():
    with pytest.raises(fastcoref.FastcorefError, match="must be a str"):
        replace_pronouns(b"Oona sat.", [])


PIECES = re.split(" ", "Ann the The her his it they He IT and of , ( ) . ' 's ’d “ ” - who a burst _ \ud800 🎉 İ 1")


@given(st.data(), st.lists(st.tuples(st.sampled_from(PIECES), st.sampled_from([" ", " ", "", "\n"])), min_size=1))
def test_edits_account_for_every_change(data, pieces):
    text = "".join(word + gap for word, gap in pieces)
    starts = np.cumsum([0, *(len(word + gap) for word, gap in pieces)]).tolist()
    spans = [
        (starts[i], starts[j] + len(pieces[j][0])) for i in range(len(pieces)) for j in range(len(pieces))[i : i + 5]
    ]
    clusters = data.draw(st.lists(st.lists(st.sampled_from(spans))))
    resolved = replace_pronouns(text, clusters)
    old_end = new_end = 0
    for edit in pronoun_edits(text, clusters):
        assert edit.start >= old_end
        assert text[old_end : edit.start] == resolved[new_end : edit.new_start]
        assert (text[edit.start : edit.end], resolved[edit.new_start : edit.new_end]) == (edit.old, edit.new)
        old_end, new_end = edit.end, edit.new_end
    assert text[old_end:] == resolved[new_end:]


def calls_made(work):
    count = 0

    def count_call(*_):
        nonlocal count
        count += 1

    sys.setprofile(count_call)
    try:
        work()
    finally:
        sys.setprofile(None)
    return count


def test_a_chain_of_names_takes_linear_work_and_space():
    def chain(length):
        return parse("{0 Tom} came. " + "".join(f"{{{i + 1} {{{i} His}} son}} came. " for i in range(length)))

    short, long = chain(50), chain(500)
    assert calls_made(lambda: replace_pronouns(*long)) < 12 * calls_made(lambda: replace_pronouns(*short))
    assert len(replace_pronouns(*long)) < 3 * len(long[0])


def test_her_is_told_apart_as_in_a_treebank(data):
    verdicts = []
    for document in map(fastcoref.Document.with_text, fastcoref.read(data / "gum" / "dev")):
        rows = zip(document.words, document.offsets.tolist(), document.xpos, strict=True)
        owners = {(start + 11, end + 11): tag == "PRP$" for word, (start, end), tag in rows if word.lower() == "her"}
        edits = pronoun_edits(f"Oona came.\n{document.text}", [[(0, 4), *owners]]) if owners else []
        verdicts += [(len(edit.new) > len("Oona")) == owners[edit.start, edit.end] for edit in edits]
    assert len(verdicts) > 35 and np.mean(verdicts) > 0.9


def test_italics_of_plain_text_stay_around_the_name():
    assert replace_pronouns("_Mary_ left. _She_ ran.", [[(0, 6), (13, 18)]]) == "_Mary_ left. _Mary_ ran."
