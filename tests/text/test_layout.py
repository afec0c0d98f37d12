"""Texts carry their answer: {1 ...} and {1 ...} corefer, {1 ...} and {2 ...} do not, and {0 ...} is no mention."""

import gzip
import json
import pickle
import random
import re
import unicodedata
from html.parser import HTMLParser
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fastcoref
from fastcoref import Document
from fastcoref.text import layout
from fastcoref.text.language import Language
from fastcoref.text.layout import html
from tests.release.support import RELEASE

ENGLISH = Language.read()
EVERYTHING = ("pronouns", "descriptions", "speakers")
MARK = re.compile(r"\{(\d) ([^{}]*)\}")


def check(marked, resolver=None):
    text, key = "", {}
    for before, entity, phrase in zip(*[iter([*MARK.split(marked), "", ""])] * 3, strict=True):
        text += before
        if entity:
            key[len(text), len(text) + len(phrase)] = int(entity)
        text += phrase
    result = (resolver or fastcoref.load(singletons=True)).resolve(text)
    found = {(each.start, each.end): number for number, cluster in enumerate(result.clusters) for each in cluster}
    assert {span for span in key if span in found} == {span for span, entity in key.items() if entity}
    pairs = {(entity, found[span]) for span, entity in key.items() if entity}
    assert len(pairs) == len({entity for entity, _ in pairs}) == len({number for _, number in pairs}), result


def tokenised(text):
    return ENGLISH.tokenise(Document("test", text=text))


def words_read(text):
    document = tokenised(text)
    reading = document.layout.reading if document.layout else text
    return [reading[start:end].replace("\xad", "") for start, end in document.offsets]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    "form",
    [
        "NAME: ",
        "**NAME:** ",
        "- NAME (guest): ",
        "[NAME] ",
        "NAME> ",
        "<NAME> ",
        "[12/03/2024, 14:02:11] NAME: ",
        "3/14/24, 9:14 PM - NAME: ",
        "09:14:02 From NAME to Everyone: ",
        "NAME (00:01:02): ",
        "NAME  10:02 AM\n",
        "00:00:01.000 --> 00:00:04.000\n<v NAME>",
        "<p><b>NAME:</b> ",
        "10:02 - NAME - ",
        "> NAME: ",
        "1. NAME: ",
        "NAME:",
    ],
)
def test_turns_in_each_form(form, newline):
    turns = [
        ("{1 Priya}", "{1 I} lost {1 my} badge"),
        ("{2 Marco}", "{2 I} saw {1 you} drop it"),
        ("{1 Priya}", "Can {2 you} show {1 me}?"),
    ]
    check(newline.join(form.replace("NAME", name) + words for name, words in turns))


@pytest.mark.parametrize(
    "marked",
    [
        "{1 alice}: {1 i} can't log in\n{2 bob}: did {1 you} wait?\n{1 alice}: yes {1 i} did",
        "{1 Sam Ortiz}: {1 I} will start.\n{2 Wen Li}: {2 I} can hear {1 you}.",
        "{1 Nadia}\t{1 I} sent it.\n{2 Pete}\t{2 I} never got it. Did {1 you} try?",
        "{1 Nadia} - {1 I} sent it.\n{2 Pete} - {2 I} never got it. Did {1 you} try?",
        "{1 SPEAKER_00}: {1 I} vote yes.\n{2 SPEAKER_01}: {2 I} agree with {1 you}.",
        "Q. Where were {1 you}?\nA. {1 I} was out.\nQ. Did {2 I} call {1 you}?\nA. {2 You} did.",
        "{1 ROMEO}. {1 I} love {2 you}.\n{2 JULIET}. {2 I} know.\n{1 ROMEO}. {1 My} heart aches.",
        "{1 Dana Lee}: {1 I} began in 2009.\nHost: Why?\n{1 Lee}: {1 I} was bored.\nHost: {2 I} see.",
        "Ola: {1 I} am done.\nBram: Chen, can {2 you} check?\nOla: Please do.\nChen: {2 I} can.",
        "Ann: {1 I} paid.\n\nIt hurt, and {1 I} wept.\n\nBob: {2 I} know.\n\nAnn: {1 I} left.",
        "Attendees: Ana, Raj\n\n{1 Ana}: {1 I} will draft.\n{2 Raj}: {2 I} can review.\n{3 Mo}: {3 I} will test.",
        "{1 Sales}: {1 I} need the contract.\n{2 Legal}: Can {1 you} wait?",
        "### User\n{1 I} lost a key.\n\n### Assistant\n{2 I} can help {1 you}.",
        "Ann: {1 I} paid. Bob: {2 I} know. Ann: {1 I} left.",
    ],
)
def test_conversations(marked):
    check(marked)


@pytest.mark.parametrize(
    "text",
    [
        "Ingredients: flour, eggs\nTime: 20 minutes\nNote: I like it cold.\nTip: you can freeze it.",
        "09:00:01 ERROR: it failed\n09:00:02 INFO: I will retry",
        "Aug. 27: I moved house.\nAug. 20: I packed my books.",
        "From: Leeds\nTo: York\n\nI took the train.",
        "Battery: I get two days.\nScreen: I love it, and you will too.",
        "Leeds\t12\nYork\t9\n\nI counted them.",
        "In 1850 Dickens wrote:\n\nI am tired.",
        "I. The start\nI left.\nII. The end\nI came back.",
    ],
)
def test_what_only_looks_like_a_conversation_has_no_speakers(text):
    assert tokenised(text).speakers is None


@pytest.mark.parametrize(
    "marked",
    [
        "From: {1 Ivy Chen} <ivy@x.org>\nTo: {2 Max Roth} <max@x.org>\nSubject: Keys\n\n{1 I} left them with {2 you}.",
        "Hi Tom,\n\n{1 I} signed. Will {2 you}?\n\nBest regards,\nHelen Park\n\n-----Original Message-----\n"
        "From: {2 Becker, Tom} <tb@x.org>\nSent: Monday\nTo: {1 Park, Helen} <hp@x.org>\nSubject: Deal\n\n"
        "Can {1 you} help {2 me}?",
        "From: {1 ana@x.org}\nTo: raj@x.org\n\n{1 I} think it is {2 yours}.\n\n---------- Forwarded message ---------\n"
        "From: {3 Lucy Gray} <lg@x.org>\nTo: {1 Ana Silva} <ana@x.org>\n\n{3 I} billed {1 you}.",
        "On Tue, Mar 5, 2024 at 9:01 AM {1 Omar Haddad} <oh@x.org>\nwrote:\n\n> {1 I} booked.\n>\n"
        "> On Mon, Mar 4, 2024, {2 Jill Stone} <js@x.org> wrote:\n>> Can {1 you} book? {2 I} am away.",
        "From: {1 Ben Adler}\nTo: {2 Rosa Klein}\n\n> {2 I} need a room.\n{1 I} booked one for {2 you}.",
        "From: Rosa Klein\nTo: {1 Ben Adler}, Cy Moss\n\nI need {2 your} figures.\n\nBen, can {1 you} start?",
        "FROM:\t{1 Ivy Chen}\nTO:\t{2 Max Roth}\n\n{1 I} left them with {2 you}.",
        "Hi {1 Ben},\n\n{2 I} need {1 your} figures.\n\n{2 Rosa}",
        "Dear Mr. Hughes,\n\n{1 I} trusted {2 you}.\n\n{0 Yours} sincerely,\n{1 Fiona Clarke}",
    ],
)
def test_mail(marked):
    check(marked)


def test_a_name_made_by_one_speaker_is_not_put_into_the_mouth_of_another():
    text = "Priya: My sister called. She is ill.\nMarco: I will visit her."
    expected = "Priya: My sister called. My sister is ill.\nMarco: I will visit Priya's sister."
    assert fastcoref.resolve(text).resolved_text() == expected
    assert (
        "Did he "
        in fastcoref.resolve("A. I met my brother.\nQ. Did he see you?\nA. He saw me.\nQ. When?").resolved_text()
    )


@pytest.mark.parametrize("model", ["neural", "own-detector"])
def test_turns_serve_any_model(model):
    resolver = fastcoref.load(RELEASE / "models" / f"{model}.model", singletons=True)
    result = resolver.resolve("Lena: I sent it.\nTom: I lost it.\nLena: I know.")
    assert {"Lena", "Tom"} <= {cluster.name for cluster in result.clusters}
    assert not any({"Lena", "Tom"} <= {mention.text for mention in cluster} for cluster in result.clusters)


def test_given_turns_need_no_guessing():
    document = Document.from_turns([("Note", "I left ```"), ["step  2", "I saw you.\nTom: I ran."], ("", "Rain.")])
    assert document.text == "Note: I left ```\nstep 2: I saw you.\nTom: I ran.\nRain."
    result = pickle.loads(pickle.dumps(fastcoref.resolve(document)))
    clusters = {cluster.name: [mention.text for mention in cluster] for cluster in result.clusters}
    assert clusters["Note"] == ["Note", "I", "you"] and clusters["step 2"].count("I") == 2


@pytest.mark.parametrize("turns", [[], [("", "")], [("Al", "")], [("Al", ""), ("Bo", "\n")]])
def test_empty_turns_are_no_error(turns):
    result = fastcoref.resolve(Document.from_turns(turns))
    assert result.resolved_text(replace=EVERYTHING) == result.text


@pytest.mark.parametrize("bad", ["Al", ("Al",), ("Al", None), {"role": "user", "content": "Hi"}, 3])
def test_a_bad_turn_is_named(bad):
    with pytest.raises(fastcoref.InputError, match="turn 1 must be a pair"):
        Document.from_turns([("Al", "Hi"), bad])


def test_a_link_by_rule_explains_itself():
    result = fastcoref.resolve("Lena: I sent it.\nTom: I lost it.")
    assert "speaker" in result.explain((0, 4), (6, 7)).links[0].evidence[0]


@pytest.mark.parametrize(
    "kept",
    [
        "```python\nfor it in items:\n    print(it)  # she said\n```",
        "~~~\nshe = it\n~~~",
        "    for it in jobs:\n        run(it)",
        ">>> print(it)\nher",
        "for it in jobs:\n    run it\nelse:\n    drop it",
        "while (busy()) {\n  drop it\n}",
        "Example::\n\n    drop it",
        'Use $x_1 = it + 1$, {{ drop it }} or {"note": "drop it"}.',
        "Maria wrote “He Said, She Said”.",
        "Call `she(it)` or ``it ` her``.",
        "See https://example.com/her/it, ~/her/it.txt and her@example.com.",
        '[Docs](her/it.md "her notes") ![her photo](it.png)',
        '<a class="her" title="she said it">Home</a><!-- she hid it -->',
        "<pre>she said it</pre><script>var she = it;</script> Use <code>her</code>.",
        'Maria wrote "Tell Her Tomorrow" and Their Eyes Were Watching God.',
        "Maria directed the film Her, and read It in 1986.",
        "Maria runs the IT department and studies HER2.",
    ],
)
def test_what_is_never_edited(kept):
    text = f"Maria wrote a parser. She likes it.\n\n{kept}\n"
    resolved = fastcoref.resolve(text).resolved_text(replace=EVERYTHING, min_probability=0)
    assert "Maria likes" in resolved and resolved.endswith(f"\n\n{kept}\n")


@pytest.mark.parametrize(
    "prose", ["The rule is short, and\nif you break it:\n  we fine you", "We paid $5 for it and $6"]
)
def test_prose_that_looks_a_little_like_code_is_read(prose):
    assert tokenised(prose).layout is None


def test_the_words_of_a_page_are_those_that_an_html_parser_finds():
    page = (
        '<!DOCTYPE html><html><body><h1 id="a">Ada&nbsp;Byrne</h1><p>She founded <a href="/x?a=1" title=\'a b\'>'
        "Acme &amp; Sons</a><br/>in <EM>1990</EM></p><ul><li>Caf&eacute; one<li>two</ul><img src=x.png></body></html>"
    )
    parser, found = HTMLParser(), []
    parser.handle_data = lambda data: found.extend(data.split())
    parser.feed(page)
    assert words_read(page) == found


def test_a_name_put_into_html_keeps_its_references():
    resolved = fastcoref.resolve("<p>Ren&eacute;e Smith sang. She bowed.</p>").resolved_text()
    assert resolved == "<p>Ren&eacute;e Smith sang. Ren&eacute;e Smith bowed.</p>"


@pytest.mark.parametrize(
    ("printed", "written"),
    [
        ("The Commis-\nsion met a well-\nknown firm.", "The Commission met a well-known firm."),
        ("It fell, and the\n\n12\n\nMarket Studies\n\nfirm paid.", "It fell, and the firm paid."),
        ("She saw the\nPage 13 of 40\nfigures.", "She saw the figures."),
        ("The valley behind\n\n\fAnnual Report 2019      14\n\nit filled.", "The valley behind it filled."),
        ("The board of\nACME | 7\n\fthe firm met.", "The board of the firm met."),
        ("Irene sold it.She left.", "Irene sold it. She left."),
    ],
)
def test_print_reads_as_it_was_written(printed, written):
    assert words_read(printed) == words_read(written)
    assert tokenised(printed).sentence_starts.tolist() == tokenised(written).sentence_starts.tolist()


def test_a_broken_name_is_put_in_whole():
    assert fastcoref.resolve("Irene Vas-\nquez left.She ran.").resolved_text().endswith("left.Irene Vasquez ran.")


def test_numerals_are_no_speakers():
    check("PART {0 I}\n\n{1 I} had type {0 I} diabetes in World War {0 I}, and {1 my} aunt knew.")


def test_a_handle_is_a_name():
    assert fastcoref.resolve("maria_lopez opened a ticket. She left.").resolved_text().endswith("maria_lopez left.")


PIECES = [*"\n\n\n  \f\r`*_<>|#-:.'\"", "```", "<p>", "</p>", "&amp;", "&rsquo;", "[a](b)", "ab-\ncd", "12", "\n\n"]
PIECES += ["\nLena: ", "\nTom: ", "From: Al Lee\nTo: Bo\n\n", "Hi Al,\n", "Best,\nBo", "10:02 ", "Q. ", "a_b", "a/b.py"]
PIECES += re.findall(r"\S+ ", "I you my do are and she it It IT her the firm Maria left I'm yourself gave let ")
PIECES += ["::", "$", "{{", "}}", "\t", "\nif a:\n b", "\n# User\n"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.booleans(), st.integers(1, 60))
def test_any_mix_of_layouts_keeps_its_offsets(text, as_turns, size):
    result = fastcoref.resolve(Document.from_turns([("Al", text), ("", text), ("B C", text)]) if as_turns else text)
    layout = result.document.layout
    assert layout is None or len(layout.shown) == len(layout.reading) == len(result.text)
    assert all(mention.text.strip() and cluster.name for cluster in result.clusters for mention in cluster)
    resolved = result.resolved_text(replace=EVERYTHING)
    for edit in result.edits(replace=EVERYTHING):
        assert (result.text[edit.start : edit.end], resolved[edit.new_start : edit.new_end]) == (edit.old, edit.new)
    chunks = result.chunks(size, replace=EVERYTHING)
    if html.is_page(result.text):
        assert all(one.end <= other.start for one, other in pairwise(chunks)) and all(chunk.text for chunk in chunks)
    else:
        assert "".join("".join(chunk.resolved_text for chunk in chunks).split()) == "".join(resolved.split())


def test_the_speakers_of_real_meetings_are_found(data):
    with gzip.open(data / "text" / "meetings.jsonl.gz", "rt", encoding="utf-8") as lines:
        for text in (json.loads(line)["text"] for line in lines):
            turns = [line for line in text.split("\n") if ": " in line]
            assert len(tokenised(text).layout.labels) > 0.97 * len(turns)


def test_news_has_next_to_no_speakers(data):
    documents = [ENGLISH.tokenise(each) for each in fastcoref.read(data / "tne" / "dev.jsonl.gz")]
    assert sum(document.speakers is not None for document in documents) < 0.01 * len(documents)


def test_the_shortcut_for_a_bare_line_changes_nothing(monkeypatch):
    words = "Dear Hi Tom Q. A. MR. SMITH. - — --- Thanks, Regards Page 3 p. of I you ? ( ) Henry IT : * <b> | #"
    choose = random.Random(0)
    lines = [" ".join(choose.choices([*words.split(), "   "], k=choose.randint(1, 7))) for _ in range(3000)]
    documents = list(map(fastcoref.Document.from_text, lines))
    assert 1000 < sum(bool(layout._BARE_LINE.fullmatch(line)) for line in lines) < 2500
    by_shortcut = [vars(layout.read_layout(document)) | {"_cleaned": None} for document in documents]
    monkeypatch.setattr(layout, "_BARE_LINE", re.compile("(?!)"))
    assert [vars(layout.read_layout(document)) | {"_cleaned": None} for document in documents] == by_shortcut


@pytest.mark.parametrize("form", ["NAME: ", "[12/03/2024, 14:02:11] NAME: ", "3/14/24, 9:14\u202fPM - NAME: "])
@pytest.mark.parametrize(
    "name",
    [
        *("Mum ❤️", "❤️", "~\u202fTom", "Tom\xa0Roth", "Zoe\u0308 Mu\u0308ller", "राम", "my big sis", "Tom | Acme"),
        *("\u202a+44\xa07700\xa0900123\u202c", "Tom (work) 2", "\x1b[31mTom\x1b[0m", "T.O.M!!", "Baker"),
    ],
)
def test_a_turn_is_never_given_to_the_speaker_before(name, form):
    turns = [
        ("Priya", "{1 I} lost my badge"),
        ("Marco", "{2 I} saw it"),
        (name, "{3 I} have it"),
        ("Priya", "{1 I} owe you"),
    ]
    check("\n".join(form.replace("NAME", name) + words for name, words in turns))


@pytest.mark.parametrize("line", ["Note: {1 I} mean it", "Here is the plan: {1 I} pay", "My aunt called: {1 I} left"])
def test_a_further_line_of_a_turn_is_no_turn(line):
    check(f"Priya: {{1 I}} lost my badge\n{line}\nMarco: {{2 I}} saw it\nPriya: {{1 I}} owe you")


@pytest.mark.parametrize(
    "headers",
    [
        "From: {1 Rosa Klein} <r@x.org>\nUser-Agent: Mutt\nOrganization: Acme\nTo: {2 Max Roth} <m@x.org>",
        "DKIM-Signature: v=1;\n" + "\tb=abc\n" * 80 + "From: {1 Rosa Klein}\nList-Id: <a.x.org>\nTo: {2 Max Roth}",
        'From: "{1 Rosa Klein} | Acme" <r@x.org>\nTo: "Acme - {2 Max Roth}" <m@x.org>\nThread-Topic: Keys',
        "From: {1 rosa.o'neil@x.org}\nTo: m@x.org ({2 Max Roth})",
        "From: {1 Zoe\u0308 Mu\u0308ller} <z@x.org>\nTo: {2 Max Roth} [mailto:m@x.org]",
        "\ufeffFrom: {1 =?utf-8?q?Zo=C3=AB_M=C3=BCller?=} <z@x.org>\nTo: '{2 Max Roth}' <m@x.org<mailto:m@x.org>>",
    ],
)
def test_headers_as_mail_programs_write_them(headers):
    check(f"{headers}\n\n{{1 I}} left them with {{2 you}}.")


def test_participants_keep_their_whole_names():
    for name in ("Zoe\u0308 Mu\u0308ller", "rosa.o'neil@x.org"):
        assert fastcoref.resolve(f"From: {name}\nSubject: Keys\n\nI left.").clusters[0].name == name
    result = fastcoref.resolve("Zoe\u0308 Mu\u0308ller: I left.\nTom: I know, Zoe\u0308.")
    assert [mention.text for mention in result.clusters[0]] == ["Zoe\u0308 Mu\u0308ller", "I", "Zoe\u0308"]


@pytest.mark.parametrize(("listed", "written"), [("Zoë", "Zoe\u0308"), ("Zoe\u0308", "Zoë")])
def test_an_alias_matches_however_its_accents_are_stored(listed, written):
    assert fastcoref.resolve(f"We met {written}. She ran.", aliases={"KEY": [listed]}).clusters[0].name == "KEY"


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*PIECES, "Zoë ", "\nRenée: "]), max_size=30),
    st.randoms(use_true_random=False),
    st.booleans(),
)
def test_what_a_reader_does_not_see_changes_no_word(pieces, chance, as_turns):
    def read(text):
        document = ENGLISH.tokenise(
            Document.from_turns([("Al", text), ("Bo", "Hi")]) if as_turns else Document.from_text(text)
        )
        reading = document.layout.reading if document.layout else document.text
        words = [reading[start:end].replace("\xad", "") for start, end in document.offsets]
        return words, [unicodedata.normalize("NFC", name) for name in document.speakers or ()]

    unseen = ["", "\x1b[1;31m", "\u200e", "\ufeff"]
    marked = "".join(piece + chance.choice(unseen) * piece.endswith((" ", "\n")) for piece in pieces)
    assert read(chance.choice(unseen) + unicodedata.normalize("NFD", marked)) == read("".join(pieces))


def test_a_header_needs_no_blank_after_its_colon():
    check("To:Max Roth\n\tand more\nFrom: {1 Rosa Klein} <r@x.org>\n\n{1 I} left.")


@pytest.mark.parametrize("space", ["", " "])
def test_prose_between_quotations_that_open_with_backticks_is_read(space):
    text = f"The inn was called `{space}The Crown'. Ann ran it, and she renamed it `{space}The Plough'."
    assert ["Ann", "she"] in [[mention.text for mention in cluster] for cluster in fastcoref.resolve(text).clusters]


def test_a_bullet_that_touches_its_item_is_no_word():
    assert "*" not in "".join(
        fastcoref.resolve("Two kinds:\n*Red deer live here.\n**Stags roar.\n*Roe deer do not.").document.words
    )

    check("From:{1 Rosa Klein} <r@x.org>\nTo:{2 Max Roth}\n\n{1 I} left {2 you}.")


@pytest.mark.parametrize("name", ["Will from the gym downstairs", "Tom for the flat", "This Is Mum"])
def test_a_contact_in_a_log_may_have_any_name(name):
    turns = [("Priya", "{1 I} lost it"), ("Marco", "{2 I} saw it"), (name, "{3 I} have it"), ("Priya", "{1 I} know")]
    check("\n".join(f"[3/14/24, 9:14:01 PM] {name}: {words}" for name, words in turns))


def test_a_notice_in_a_log_is_no_turn():
    lines = ["Priya: I lost it", "Marco changed the subject to: Keys", "Marco: I saw it", "Priya: I know"]
    assert set(tokenised("\n".join(f"3/14/24, 09:14 - {line}" for line in lines)).speakers) - {""} == {"Priya", "Marco"}


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize("name", ["Jo/Sam", "Tom\u2003Roth", "Tom\u3000Roth"])
def test_the_last_turn_may_have_an_odd_label(name, gap):
    check(gap.join(["Priya: {1 I} lost it", "Marco: {2 I} saw it", "Priya: {1 I} know", f"{name}: {{3 I}} have it"]))


def test_a_label_may_start_with_an_accent_that_is_stored_apart():
    check("{1 E\u0301mile}: {1 I} left.\n{2 Tom}: {2 I} know.\n{1 E\u0301mile}: {1 I} am back.")


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('"Ben Ode, Acme Corp" <b@x.org>', "Ben Ode"),
        ('"van der Berg, Anna" <a@x.org>', "Anna van der Berg"),
        ('"Wen Li | Morgan Stanley" <w@morganstanley.com>', "Wen Li"),
        ('"Rosa Klein | Acme" <hello@rosaklein.com>', "Rosa Klein"),
        ("Team: Ben Ode <b@x.org>;", "Ben Ode"),
        ("undisclosed-recipients:;", None),
    ],
)
def test_a_firm_or_a_group_is_no_part_of_a_name(header, name):
    clusters = fastcoref.resolve(f"From: Max Roth <m@x.org>\nTo: {header}\n\nI left them with you.").clusters
    assert [cluster.name for cluster in clusters if cluster[-1].text == "you"] == [name] * bool(name)


def test_a_further_line_of_a_transcript_may_have_a_time():
    check("00:12 Priya: {1 I} lost it\n00:15 here is the thing: {1 I} need it\n00:19 Marco: {2 I} saw it")
