"""Resolved text keeps the structure of HTML and Markdown, as html.parser and markdown-it-py see it."""

import html
import re
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import fastcoref

MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
NAMES = [
    *("<script>alert(1)</script>", "<img src=x onerror=y>", "A<B", "AT&T", "R&amp;D", "O'Brien", 'The "A" Team'),
    *("A*", "*Star*", "_x_", "a|b", "`tick`", "[a](b)", "[her blog]", "blog", "Yahoo!", "a\\", "~~x~~", "-->"),
    *("# One", "1. FC Köln", "- x", "> x", "===", "two\n\nlines", "<https://a.org>", "&#60;b&#62;"),
]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.structure, self.words, self._code = [], "", 0
        self.feed(text)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.structure.append((tag, attributes))
        self._code += tag in ("code", "pre", "script", "style")

    def handle_endtag(self, tag):
        self.structure.append(f"/{tag}")
        self._code -= tag in ("code", "pre", "script", "style")

    def handle_comment(self, text):
        self.structure.append(text)

    def handle_data(self, text):
        if self._code:
            self.structure.append(text)
        else:
            self.words += text


def resolved(text, name, keep):
    """With every "she" and "her" taken for Maria, also those in code, whatever a model would say."""
    spans = [found.span() for found in re.finditer(r"Maria|\b(?:[Ss]he|her)\b", text)]
    document = fastcoref.Document.from_text(text)
    layout = fastcoref.resolve(document).document
    offsets = set(map(tuple, layout.offsets.tolist()))
    links = [(spans[0], span) for span in spans[1:] if span in offsets]
    result = fastcoref.resolve(document, aliases={name: ["Maria"]}, must_link=links)
    return result.resolved_text(min_probability=0, keep_pronouns=keep)


PROSE = [
    "She ran.",
    "We met her.",
    "**She** won.",
    "*It was her idea* too.",
    "It cost $$ for her, not $$.",
    "_She_ sat.",
]
INLINE = [
    *(
        "`she ran`",
        "``she ` ran``",
        "` she `",
        "[her blog]",
        "[her blog][]",
        "[see][her blog]",
        "[ask her](her.md 'she')",
    ),
    *("![her photo](<her photo.png>)", "Type ``` and", "[of her](a)", "her[1](a)", "<b title = 'she said'>x</b>"),
    *("\\*", "2 * 3", "<code>she <i>ran</i></code>", "<!-- she hid -->", "<https://a.org/her/she>"),
]
CODE = st.sampled_from(["she ran", "x = her", "she ran\n\nand she sat", "~~~\nshe ran", "  she said `her`"])
paragraphs = st.lists(st.sampled_from(PROSE + INLINE), max_size=4).map(lambda each: " ".join(["She ran.", *each]))


@st.composite
def fenced(draw):
    code, sign = draw(CODE), draw(st.sampled_from("`~"))
    run = sign * draw(st.integers(3 + code.startswith("~"), 6))
    first, rest = draw(
        st.sampled_from([("", ""), ("  ", "  "), ("> ", "> "), ("- ", "  "), ("1. Do:\n\n    ", "    ")])
    )
    lines = [
        run + draw(st.sampled_from(["", "python", " sh title=her"])),
        *code.split("\n"),
        run + sign * draw(st.integers(0, 1)),
    ]
    return draw(st.sampled_from(["", "She wrote:\n"])) + first + f"\n{rest}".join(lines)


blocks = st.one_of(
    paragraphs,
    fenced(),
    paragraphs.map("# {}".format),
    paragraphs.map("- {}\n- She sat.".format),
    paragraphs.map("> {}".format),
    paragraphs.map("| Who | What |\n|-|-|\n| She | {} |".format),
    st.just("[her blog]: https://a.org\n  'she said'"),
)


@settings(max_examples=400)
@given(st.lists(blocks, min_size=1, max_size=5), st.sampled_from(NAMES), st.booleans())
def test_markdown_keeps_its_structure_and_its_code(parts, name, keep):
    text = "\n\n".join(["# Notes", "Maria wrote it.", *parts, "Then she left."])
    before, after = (Page(MARKDOWN.render(each)) for each in (text, resolved(text, name, keep)))
    assert after.structure == before.structure
    plain = " ".join(name.split())
    assert after.words.rstrip().endswith(f"Then she [{plain}] left." if keep else f"Then {plain} left.")


HTML = [
    *("<p>She ran.</p>", "<li>We met <b>her</b>.", "<a href = 'her' title=\"a < b, she said\">She ran</a>", "<br>"),
    *(
        "<td>She &amp; I</td>",
        "<script>if (a < b) she = 1</script>",
        "<pre>she ran</pre>",
        "<!-- she -->",
        "&lt;her&gt;",
    ),
    *("<a onclick=go('she') href=x>She ran</a>", '<a href="x"title="she ran">She ran</a>'),
    *("<code>she\nran</code>", "<img\n  alt='she ran'\n>", "<p>She&#39;s late, said her&nbsp;aunt.</p>"),
]


@settings(max_examples=200)
@given(st.lists(st.sampled_from(HTML), max_size=6), st.sampled_from(NAMES), st.booleans())
def test_html_keeps_its_structure_and_its_code(parts, name, keep):
    text = "\n".join(["<p>Maria wrote it.</p>", *parts, "<p>Then she left.</p>"])
    before, after = Page(text), Page(resolved(text, name, keep))
    assert after.structure == before.structure
    plain = " ".join(name.split())
    assert after.words.endswith(f"Then she [{plain}] left." if keep else f"Then {plain} left.")


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("<p>The &lt;script&gt; tag is old. It runs code.</p>", "The &lt;script&gt; tag"),
        ("<p>AT&amp;T grew. It hired us.</p>", "AT&amp;T"),
        ("<p>AT&T grew. It hired us.</p>", "AT&T"),
        ("<p>Sean O&#39;Brien sang. He bowed.</p>", "Sean O&#39;Brien"),
        ("<p>Sean Mc<b>Bride</b> sang. He bowed.</p>", "Sean McBride"),
        pytest.param(
            "A* is an algorithm. It finds paths.",
            "A*",
            marks=pytest.mark.xfail(strict=True, reason="the model is too unsure of the name"),
        ),
        ("C++ is a language. It has classes.", "C++"),
        pytest.param(
            "# Search\n\nA\\* is an algorithm. It finds paths.",
            "A\\*",
            marks=pytest.mark.xfail(strict=True, reason="the model is too unsure of the name"),
        ),
        ("The `<b>` tag is old. It makes text bold.", "The &lt;b&gt; tag"),
        ("Zoe\u0308 Mu\u0308ller sang. She bowed.", "Zoe\u0308 Mu\u0308ller"),
        ("\x1b[31mAnna Berg\x1b[0m sang. She bowed.", "Anna Berg"),
    ],
)
def test_a_name_is_copied_as_it_was_written(text, name):
    assert [edit.new for edit in fastcoref.resolve(text).edits(min_probability=0)] == [name]


def test_clusters_from_elsewhere_keep_the_markup_too():
    text = "<p>The <b>&lt;script&gt;</b> tag is old. It runs <code>it</code>.</p>"
    spans = [(3, text.index(" is old")), *(found.span() for found in re.finditer(r"\b[Ii]t\b", text))]
    assert fastcoref.replace_pronouns(text, [spans]) == text.replace("It", html.escape("The <script> tag"))


def test_plain_text_gets_a_name_as_it_is():
    resolved = fastcoref.resolve("Maria ran. She won.", aliases={"M*A <R&D>": ["Maria"]}).resolved_text()
    assert resolved == "Maria ran. M*A <R&D> won."


@pytest.mark.parametrize(
    "between",
    [
        "~~~",
        "~~~~~~~~~~~~~~~~~~~~~~~~",
        "~~~ Part Two ~~~",
        "Usage\n~~~~~",
        "Type ``` to open a block.",
        "It costs $$ at noon.",
        "Type `yes' to go on.",
    ],
)
def test_prose_between_two_signs_is_read(between):
    text = f"Maria came.\n\n{between}\n\nMaria sat, and she ate.\n\n{between}\n\nMaria rose, and she left."
    assert fastcoref.resolve(text).resolved_text().count("and Maria") == 2


@pytest.mark.parametrize(
    "code",
    ["Try this: ```python\nshe = her\n\nshe ran\n```", "```\nshe ran```", "title = 'she said'", "$$\nshe + her\n$$"],
)
def test_code_as_people_type_it(code):
    text = f"Maria came.\n\n{code}\n\nMaria rose, and she left."
    assert fastcoref.resolve(text).resolved_text(min_probability=0) == text.replace("and she", "and Maria")


@pytest.mark.parametrize(
    "line", ['let title = "she said";', 'a.b = f"she said"', "title   = 'she said'  # why", 'x = "\\"No,\\" she said"']
)
def test_a_line_that_assigns_a_string_is_not_edited(line):
    text = f"Maria came.\n\n{line}\n\nMaria rose, and she left."
    assert fastcoref.resolve(text).resolved_text(min_probability=0) == text.replace("and she", "and Maria")


@pytest.mark.parametrize("rule", [":-:|:-:", "--: | --:", "-   | -"])
@pytest.mark.parametrize("name", NAMES)
def test_a_table_needs_no_outer_bars(rule, name):
    text = f"Who | What\n{rule}\nMaria ran. She won. | x"
    assert Page(MARKDOWN.render(resolved(text, name, False))).structure == Page(MARKDOWN.render(text)).structure


@pytest.mark.parametrize("name", ["a*b", "*args"])
def test_a_star_inside_a_name_is_copied(name):
    text = f"We pass {name} to f. It is long."
    assert (
        fastcoref.replace_pronouns(text, [[(8, 8 + len(name)), (text.index("It"), text.index(" is"))]]).count(name) == 2
    )
