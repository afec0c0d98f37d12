import io
import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

import fastcoref
from fastcoref.output import html
from fastcoref.output.key import unmatched_links
from fastcoref.output.marks import Mark, Step, walk
from fastcoref.output.records import render
from fastcoref.output.terminal import wants_colour
from tests.support import key_of, result_from, result_of

STORY = "{1 Ann} fed {2 {1 her} dog}. {2 It} bit {1 her}."
MARKUP = '</mark></article><script>document.title = 1</script><img src=x onerror="document.title = 2"> &amp; $script'


@given(st.lists(st.tuples(st.integers(0, 15), st.integers(1, 5)), max_size=12))
def test_walk_nests_and_covers_each_mention_exactly(spans):
    text = "abcdefghijklmnopqrst"
    marks = [Mark(start, start + length, number) for number, (start, length) in enumerate(spans)]
    covered, stack, whole = dict.fromkeys(marks, ""), [], ""
    for piece in walk(text, marks):
        if isinstance(piece, str):
            whole += piece
            covered.update({mark: covered[mark] + piece for mark in stack})
        elif piece[0] in (Step.OPEN, Step.RESUME):
            stack.append(piece[1])
        else:
            assert stack.pop() == piece[1]
    assert (whole, stack) == (text, [])
    assert covered == {mark: text[mark.start : mark.end] for mark in marks}


def test_terminal_view_needs_no_colour():
    assert render(result_of(STORY), "text").splitlines() == [
        "[Ann]1 fed [[her]1 dog]2. [It]2 bit [her]1.",
        "",
        "1 Ann (person): her ×2 | Ann",
        "2 her dog (person): her dog | It",
    ]


def test_colour_adds_only_colour():
    coloured = render(result_of(STORY), "text", colour=True)
    assert "\x1b[35m[\x1b[36m[her]1\x1b[35m dog]2\x1b[0m." in coloured
    assert re.sub(r"\x1b\[\d+m", "", coloured) == render(result_of(STORY), "text")


def test_a_text_cannot_steer_the_terminal():
    shown = render(result_of("{1 Ann\x1b[2J Lee} said\r {1 she}\x9b \u202e\ud800 won.\r\nEnd"), "text")
    assert not set(shown.replace("\r\n", "")) & set("\x1b\x9b\r\u202e\ud800")
    assert "\\x1b[2J" in shown


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.mark.parametrize(
    ("stream", "variables", "expected"),
    [
        (Terminal, {}, True),
        (Terminal, {"NO_COLOR": "1"}, False),
        (Terminal, {"NO_COLOR": ""}, True),
        (Terminal, {"TERM": "dumb"}, False),
        (io.StringIO, {}, False),
        (io.StringIO, {"FORCE_COLOR": "1"}, True),
    ],
)
def test_colour_follows_the_conventions(stream, variables, expected, monkeypatch):
    for name in ("NO_COLOR", "FORCE_COLOR", "TERM"):
        monkeypatch.setenv(name, variables.get(name, ""))
    assert wants_colour(stream()) is expected


def test_notebook_view_is_short_and_holds_no_markup_of_the_text():
    fragment = result_of(f"{{1 Ann {MARKUP}}} said {{1 she}} won. " + "More words. " * 5000)._repr_html_()
    assert set(re.findall(r"<(\w+)", fragment)) == {"div", "span", "sub", "p", "code"}
    assert len(fragment) < 15_000


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=14))
def test_marked_links_are_the_errors_of_muc(labels):
    def clusters(side):
        return [[(i, i + 1) for i, pair in enumerate(labels) if pair[side] == label] for label in range(1, 5)]

    key, response = clusters(0), clusters(1)
    # Vilain et al.: a cluster cut into n parts by the other side lacks n - 1 links.
    parts = [{labels[i][1] or -1 - i for i, _ in cluster} for cluster in key if cluster]
    assert len(unmatched_links(key, response)) == sum(len(each) - 1 for each in parts)


def test_a_key_must_be_of_the_same_text():
    with pytest.raises(fastcoref.FastcorefError, match="another text"):
        result_of(STORY).to_html(key_of("{1 Bob} sat."))
    with pytest.raises(fastcoref.FastcorefError, match="not an annotated document"):
        result_of(STORY).to_html(result_of(STORY).document)


@pytest.fixture
def browser(tmp_path):
    """Open a page in Chromium, run some script after the page's own, and return what that script returns."""
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("Chromium is not installed")

    def run(page, script):
        # The page goes unchanged, with its policy in force, into a frame that the probe looks into.
        (tmp_path / "page.html").write_text(page, encoding="utf-8")
        (tmp_path / "probe.html").write_text(PROBE.replace("SCRIPT", script), encoding="utf-8")
        command = [
            chromium,
            *CHROMIUM_FLAGS,
            f"--user-data-dir={tmp_path / 'profile'}",
            (tmp_path / "probe.html").as_uri(),
        ]
        env = os.environ | {"LD_PRELOAD": ""}  # Chromium hangs on the runtime that `make sanitize` preloads
        dom = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
        return json.loads(unescape(re.search(r"<output>(.*)</output>", dom, re.DOTALL)[1]))

    return run


CHROMIUM_FLAGS = [
    "--headless",
    "--no-sandbox",  # containers run as root
    "--disable-background-networking",
    "--allow-file-access-from-files",
    "--dump-dom",
]
PROBE = """<meta charset="utf-8"><output></output><iframe src="page.html" width="1200" height="700"></iframe><script>
function probe(document) {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  SCRIPT
}
onload = () => {
  let answer;
  try { answer = probe(frames[0].document); } catch (error) { answer = String(error); }
  document.querySelector("output").textContent = JSON.stringify(answer);
};
</script>"""


def test_page_follows_an_entity_by_mouse_and_keyboard(browser):
    script = """
      const seen = [];
      const look = () => seen.push([texts(".followed"), texts("#status")[0]]);
      all("mark mark")[0].click(); look();
      press("n"); look();
      press("Escape"); look();
      all("nav [tabindex='0']")[0].focus(); press("ArrowDown"); document.activeElement.click(); press("p"); look();
      press("/"); document.activeElement.value = "DOG"; document.activeElement.dispatchEvent(new Event("input"));
      return [seen, texts("nav button:not([hidden]) .name")];
    """
    seen, filtered = browser(result_of(STORY).to_html(), script)
    assert seen == [
        [["Ann", "her", "her"], "Ann: 2 of 3 · “her” · probability 0.75"],
        [["Ann", "her", "her"], "Ann: 3 of 3 · “her” · probability 0.75"],
        [[], "Choose an entity or click a mention to follow it."],
        [["her dog", "It"], "her dog: 2 of 2 · “It” · probability 0.75"],
    ]
    assert filtered == ["her dog"]


def test_page_keeps_text_as_text_and_marks_faults(browser):
    marked = "{1 Ann " + MARKUP + "} met {2 Eve}.\r\n{%d She} saw {3 the dog}. %s sat."
    result = result_of(marked % (1, "It"))
    crossing = result_from("One two three four.", [[(0, 7), (14, 18)], [(4, 13), (18, 19)]])
    sheets = [
        result._sheet(key_of(marked.replace("met ", "met   ") % (2, "{3 It}")))._replace(title=MARKUP),
        crossing._sheet(),
    ]
    script = """
      all("[data-follow='.missed']")[0].click();
      const faults = [texts(".wrong"), texts(".missed"), texts("#status")[0]];
      all(".rest")[0].click();
      return [texts("article"), document.title, all("img, main script").length, faults, texts(".followed")];
    """
    articles, title, foreign_elements, faults, followed = browser("".join(html.page(sheets)), script)
    assert (articles, title, foreign_elements) == ([result.text, crossing.text], f"{MARKUP} · fastcoref", 0)
    assert faults[:2] == [["She"], ["She", "It"]]
    assert faults[2].startswith("Missed links: 1 of 2") and faults[2].endswith("missed link to “Eve”")
    assert followed == ["two", " three", "."]


def test_page_brings_the_last_mention_of_a_long_text_into_sight(browser):
    result = result_of(
        "".join(f"{{{i % 100} Ann}} sat down and said that {{{i % 100} she}} was tired.\n" for i in range(2000))
    )
    script = """
      all("nav button").at(-1).click(); press("p");
      const top = all(".current")[0].getBoundingClientRect().top;
      return [all("article > div").length > 10, top > 50 && top < 700, texts("article")[0]];
    """
    assert browser(result.to_html(), script) == [True, True, result.text]


def test_page_of_a_book_finds_a_characters_mentions_and_lines(browser):
    talk = '"Is it far, Tom?" asked Ida.\n\n"It is <b>not</b>," said Tom.\n\n'
    result = fastcoref.resolve(talk + "The rain went on.\n\n" * 600 + talk)
    script = """
      const seen = [texts(".cast td:first-child button").sort(), texts("article")[0]];
      const row = all("[data-character]").find((each) => each.textContent.startsWith("Tom"));
      row.querySelector("button").click(); seen.push(texts("mark.followed"), texts("q.followed"));
      row.querySelector("[data-lines]").click(); press("n"); seen.push(texts("#status")[0].slice(0, 20));
      all(".talk [title='Ida to Tom']")[0].click(); seen.push(texts(".followed"));
      const strip = row.querySelector("svg"), clientX = strip.getBoundingClientRect().right - 20;
      strip.dispatchEvent(new MouseEvent("click", {clientX, bubbles: true}));
      return [...seen, texts("#status")[0].slice(0, 11)];
    """
    assert browser(result.to_html(), script) == [
        ["Ida", "Tom"],
        result.text,
        ["Tom"] * 4,
        ['"It is <b>not</b>,"'] * 2,
        "Lines of Tom: 2 of 2",
        ['"Is it far, Tom?"'] * 2,
        "Tom: 3 of 4",
    ]
