"""Fuzzing the tokeniser and the model loader."""

import json
import zipfile
from pathlib import Path

import fastcoref
from fastcoref.text.language import Language
from fastcoref.text.layout.escaping import Markup
from tests.io import samples

ENGLISH = Language.read()
STORED = sorted((Path(__file__).parent.parent / "cases").glob("*.model"))
TEXT = "Dr. Ida Ray (b. 1950) can't.[1]\n\n“I'll go,” she said to Al and Bo.\n- see http://example.org\n1. It's theirs."
TEXTS = {
    "text": TEXT,
    "story": """*** START OF THE PROJECT GUTENBERG EBOOK ***\nProduced by Al\n\nCHAPTER I\n
'Well, Tom,' said old Mrs. Anna Berg, at last, "I know." Then, slowly, he asked her: “Why?”
She and _the Nautilus_ left.\n\n12\n\fIt ra-\nng.""",
    "chat": """[3/14/24, 9:14 PM] Mum ❤️: I left, @tom\n09:14:02 From Al to Bo: you?\nDana (host): I ran. Bo: So?
<al> hi\nAl  10:02 AM\nQ. Why?\n00:00:01.000 --> 00:00:04.000\n<v Al>I do
\x1b[31mZoe\u0308\x1b[0m: I do\nMR. LEE. I go.""",
    "mail": """Subject: Keys\nFrom: "Rosa Klein | Acme" <r.o'k@x.org>\nTo: Roth, Max (IT); =?utf-8?q?Al?= <a@x.org>
X-Id: 1\n\t2\n\nHi Max,\n\nI left.\n\nBest,\nRosa\n
On 3 May, Al Lee <a@x.org> wrote:\n> I ran.\n-----Original Message-----\n""",
    "markdown": """---\na: b\n---\n# Ann *Lee*\n
- She ran `it` and [her blog] or [a](b 'c') ![d][e] \\* $$x=1$$ {{ y }}.\n\n```py\nshe\n```\n~~~\nshe\n~~~
| She | b |\n|-|-|\n\n    x = f(1)\nif a:\n b\nUse::\n\n c\n[her blog]: /a.b/c_d\n>>> f(1)""",
    "html": """<!DOCTYPE html><p class = 'a' id="b">AT&amp;T and O&#39;Brien <b>sang</b>.
They ran <code>it</code>.</p><!-- c --><script>d</script><br/>""",
}


def read_layout_alone(data, folder):
    """Many times quicker than with a model, so that it meets many more inputs."""
    text = data.decode(errors="surrogateescape")
    layout = ENGLISH.tokenise(fastcoref.Document.from_text(text)).layout
    assert layout is None or len(layout.shown) == len(layout.reading) == len(text)
    Markup(text, layout.shown if layout else text).note("A* & <B>", 0)


def resolve_text(data, folder):
    text = data.decode(errors="surrogateescape")
    result = fastcoref.resolve(text, singletons=True)
    assert all(text[mention.start : mention.end] == mention.text for cluster in result.clusters for mention in cluster)
    result.chunks(200, replace=["pronouns", "descriptions", "speakers"], min_probability=0)
    result.to_html()


def load_and_use(data, folder):
    resolver = fastcoref.load(samples.saved(folder, data, "model"))
    result = resolver.resolve(TEXT)
    for cluster in result.clusters:
        str(result.explain(cluster[0], cluster[1]))


def manifests():
    """Each after its model's number, a value to a line. A change to the archive itself only fails its checksum."""
    for number, path in enumerate(STORED):
        with zipfile.ZipFile(path) as archive:
            yield bytes([number]) + json.dumps(json.loads(archive.read("model.json")), indent=0).encode()


def load_with_manifest(data, folder):
    path = folder / "repacked"
    with zipfile.ZipFile(STORED[sum(data[:1]) % len(STORED)]) as source, zipfile.ZipFile(path, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, data[1:] if name == "model.json" else source.read(name))
    load_and_use(path.read_bytes(), folder)
