"""A table that is kept, while its corpus grows and changes."""

import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

import fastcoref
from fastcoref import FastcorefError, FastcorefWarning, InputError, link_entities
from fastcoref.linking import files, intake
from tests.batch.test_workers import cluster  # noqa: F401
from tests.linking.support import NEWS, assert_whole, called, results, summary, written
from tests.paths import ROOT


@pytest.fixture
def path(tmp_path):
    return tmp_path / "entities.db"


def linked(inputs, path=None, **options):
    return link_entities(inputs, path, workers=1, **options)


def ids(entities):
    return {(entity.name, entity.documents[0]): entity.id for entity in entities}


def test_results_files_batch_folders_and_dask_give_one_table(tmp_path, cluster):  # noqa: F811
    corpus, expected = written(tmp_path / "news.jsonl"), summary(link_entities(results()))
    fastcoref.run_batch(corpus, tmp_path / "run", workers=1)
    assert summary(linked(corpus)) == summary(linked(tmp_path / "run")) == expected
    assert summary(link_entities(corpus, scheduler=cluster.address)) == expected


def test_only_new_documents_are_resolved_and_ids_stay(tmp_path, path, monkeypatch):
    corpus = written(tmp_path / "news.jsonl", dict(list(NEWS.items())[:-2]))
    before = ids(linked(corpus, path))
    taken, take = [], files._Reading._take
    monkeypatch.setattr(
        files._Reading, "_take", lambda self, task, parts: taken.extend(task) or take(self, task, parts)
    )
    after = ids(linked(written(corpus), path))
    assert len(taken) == 2 and before.items() < after.items()
    assert ids(linked(corpus, path)) == after and len(taken) == 2


def test_an_edited_document_replaces_its_old_text(tmp_path, path):
    corpus = written(tmp_path / "news.jsonl")
    (bank,) = called(linked(corpus, path), "ECB")
    changed = NEWS | {"rates": NEWS["rates"].replace("Thursday", "Friday")}
    del changed["euro"], changed["match"]
    entities = linked(written(corpus, changed), path)
    assert entities.get(bank.id).documents == ["rates"] and not called(entities, "Everton")
    assert_whole(path)


def test_documents_of_other_files_stay_until_they_are_pruned(tmp_path, path):
    linked(written(tmp_path / "a.jsonl"), path)
    other = written(tmp_path / "b.jsonl", {"more": "Ann Lee sang in Oslo."})
    with pytest.warns(FastcorefWarning, match="7 documents of the table"):
        assert called(linked(other, path), "WorldCom")
    assert {entity.name for entity in linked(other, path, prune=True)} == {"Ann Lee", "Oslo"}


def test_a_damaged_file_costs_no_document(tmp_path, path):
    corpus = written(tmp_path / "news.jsonl")
    before = summary(linked(corpus, path))
    corpus.write_text(corpus.read_text()[:400])
    with pytest.warns(FastcorefWarning):
        entities = linked(corpus, path, prune=True)
    assert summary(entities) == before and "news.jsonl:3" in entities.failures[0]


def test_the_old_id_of_a_merged_entity_leads_to_the_new_one(path):
    old = [entity.id for name in ("WorldCom", "Everton") for entity in called(link_entities(results(), path), name)]
    entities = link_entities(results(), path, aliases={"MCI": ["WorldCom", "Everton"]})
    assert len(old) == 2 and [entities.get(id).name for id in old] == ["MCI", "MCI"]
    assert link_entities(results(), path).get(old[0]).name == "WorldCom"
    assert_whole(path)


def test_any_order_of_changes_leaves_a_whole_table(data, path, monkeypatch):
    monkeypatch.setattr(intake, "_CLUSTERS", 100)
    articles = list(fastcoref.load().pipe(fastcoref.read(data / "text" / "wikinews.jsonl.gz")))[:120]
    for seed in range(5):
        chosen = random.Random(seed).sample(articles, 70)
        entities = link_entities(chosen, path, prune=True)
        assert {name for entity in entities for name in entity.documents} == {each.document.name for each in chosen}
        assert_whole(path)


def test_a_kill_leaves_the_last_good_table(path):
    before = summary(link_entities(results()[:3], path))
    script = f"""
import os, fastcoref
from fastcoref.linking import database, store
from tests.linking.support import results
database._CACHE_KILOBYTES = 1  # so that half a round reaches the file
store.Store._recount = lambda *_: os._exit(9)
fastcoref.link_entities(results(), {str(path)!r})"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 9
    assert summary(link_entities(path)) == before
    assert len(link_entities(results(), path)) > len(before)
    assert_whole(path)


def test_other_files_are_refused_and_left_alone(tmp_path, path):
    with closing(sqlite3.connect(path)) as other:
        other.execute("CREATE TABLE accounts (id)")
    for target in (path, written(tmp_path / "text.db")):
        before = target.read_bytes()
        with pytest.raises(InputError, match="name another file"):
            link_entities(results(), target)
        assert target.read_bytes() == before
    with pytest.raises(FastcorefError):
        link_entities(tmp_path / "missing.jsonl", tmp_path / "new.db")
    assert not (tmp_path / "new.db").exists()


def test_a_later_version_is_refused(path):
    link_entities(results(), path).close()
    with closing(sqlite3.connect(path)) as table:
        table.execute("PRAGMA user_version = 99")
    with pytest.raises(FastcorefError, match="upgrade"):
        link_entities(path)


def test_a_table_of_version_1_opens_and_grows(path):
    shutil.copy(ROOT / "tests" / "linking" / "version-1.db", path)
    assert_whole(path)
    (before,) = called(link_entities(path), "Bernie Ebbers")
    assert (before.name, before.documents) == ("Bernard Ebbers", ["trial", "appeal", "prison"])
    more = results({"later": "Bernard Ebbers, who founded WorldCom, left prison. He had been convicted of fraud."})
    assert link_entities(more, path).get(before.id).documents == [*before.documents, "later"]
