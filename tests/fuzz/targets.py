"""What is fuzzed, and from which sound inputs."""

import gzip
import json
import warnings
from dataclasses import replace
from io import BytesIO

from fastcoref import io
from fastcoref.core.errors import FastcorefError, LimitError
from fastcoref.io.aliases import as_aliases
from fastcoref.io.formats.spreadsheet_writer import table
from fastcoref.scoring.metrics import MATCHES
from fastcoref.scoring.pairing import score
from tests.fuzz import Target, models
from tests.io import samples


def read_write_and_score(data, folder, name="input"):
    """Whatever is accepted must score, and must read back from every format with its mentions, or with a warning."""
    for document in io.read(samples.saved(folder, data, name)):
        if document.is_raw or document.gold:
            for match in MATCHES:
                score(document, document, match)
        for format in ["jsonl"] if document.is_raw else samples.ANNOTATED_FORMATS:
            with warnings.catch_warnings(record=True) as losses:
                warnings.simplefilter("always")
                # A copy, or the source's lines would be written as they are.
                written = io.render(document, document.gold and replace(document.gold), format)
            path = samples.saved(folder, written.encode(errors="backslashreplace"), "written")
            try:
                (again,) = io.read(path)
            except LimitError:
                continue  # formats count some things differently
            except FastcorefError as error:
                raise AssertionError(f"what was written as {format} is refused: {error}") from error
            assert len(again.words) == len(document.words), format
            if document.gold and not losses and not document.gold.irregular:
                assert samples.entities(again.gold) == samples.entities(document.gold), format


def read_annotation(data, folder):
    samples.saved(folder, samples.SGM, "story.sgm")
    read_write_and_score(data, folder, "story.apf.xml")


def read_source(data, folder):
    samples.saved(folder, data, "story.sgm")
    read_write_and_score(samples.APF, folder, "story.apf.xml")


def read_table(data, folder):
    for name in ("input", "input.csv"):
        "".join(table((io.render(each, None, "csv") for each in io.read(samples.saved(folder, data, name))), ","))


def encoded(*contents):
    return lambda: [content.encode() for content in contents]


def containers():
    import pyarrow.parquet
    import zstandard

    parquet = BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([json.loads(samples.RECORD)]), parquet)
    plain = samples.CONLLU.encode()
    encodings = [samples.CONLLU.encode(name) for name in ("utf-16", "utf-16-be", "cp1252", "utf-8-sig")]
    return [gzip.compress(plain, mtime=0), zstandard.compress(plain), parquet.getvalue(), *encodings]


_ARRAY = json.dumps([json.loads(samples.TOKENS), json.loads(samples.RECORD)], indent=1)
_TABLE = 'id,"text",note\n1,"Ann said ""no"".\nShe left.",-1.5\n2,\'=Bo ran.,\n'

TARGETS = {
    "conllu": Target(encoded(samples.CONLLU, samples.IRREGULAR), read_write_and_score),
    "conll2012": Target(encoded(samples.CONLL2012, samples.LITBANK, samples.GUM_COLUMNS), read_write_and_score),
    "semeval": Target(encoded(samples.SEMEVAL), read_write_and_score),
    "jsonl": Target(encoded(samples.TOKENS, samples.SUBWORDS, samples.RECORD, _ARRAY), read_write_and_score),
    "ace": Target(encoded(samples.APF), read_annotation),
    "sgm": Target(encoded(samples.SGM), read_source),
    "containers": Target(containers, read_write_and_score, is_text=False),
    "table": Target(encoded(_TABLE, _TABLE.replace(",", "\t")), read_table),
    "aliases": Target(
        encoded(_TABLE, '{"Ann": ["Annie"]}'), lambda data, folder: as_aliases(samples.saved(folder, data))
    ),
    "layout": Target(encoded(*models.TEXTS.values()), models.read_layout_alone),
    **{name: Target(encoded(text), models.resolve_text) for name, text in models.TEXTS.items()},
    "model-file": Target(lambda: [path.read_bytes() for path in models.STORED], models.load_and_use, is_text=False),
    "model-manifest": Target(lambda: list(models.manifests()), models.load_with_manifest, is_text=False),
}
