import gzip
import json

import numpy as np

from bench.books import judge


def test_names_and_speakers_of_an_annotated_novel(reader, data):
    novels = map(json.loads, gzip.decompress((data / "books" / "dev.jsonl.gz").read_bytes()).splitlines())
    novel = next(novel for novel in novels if novel["id"] == "TheSignOfTheFour")
    result = reader.resolve(novel["text"])
    names, rows = judge(result, novel)
    assert names > 87 and np.mean([is_right for _, is_right, _ in rows]) > 0.6
    assert "Watson" in next(one for one in result.characters if one.is_narrator).aliases


def test_a_family_stays_apart(reader, data):
    cast = reader.resolve((data / "novels" / "514_little_women.txt").read_text(encoding="utf-8")).characters
    found = [next(one for one in cast if name in one.aliases[:2]) for name in ("Jo", "Amy", "Mrs. March", "Aunt March")]
    assert len(set(map(id, found))) == 4 and not any(one.is_narrator for one in cast)
