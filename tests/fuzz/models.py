"""Fuzzing the tokeniser and the model loader."""

import json
import zipfile
from pathlib import Path

import fastcoref
from tests.io import samples

STORED = sorted((Path(__file__).parent.parent / "cases").glob("*.model"))
TEXT = "Dr. Ida Ray (b. 1950) can't.[1]\n\n“I'll go,” she said to Al and Bo.\n- see http://example.org\n1. It's theirs."


def resolve_text(data, folder):
    text = data.decode(errors="surrogateescape")
    result = fastcoref.resolve(text, singletons=True)
    assert all(text[mention.start : mention.end] == mention.text for cluster in result.clusters for mention in cluster)
    result.resolved_text()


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
