"""The command, and what it writes."""

import csv
import json
import os
import shutil

import pytest
from click.testing import CliRunner

from fastcoref import link_entities
from fastcoref.cli import cli
from tests.linking.support import NEWS, results, summary, written

HOSTILE = NEWS | {"=1+1": 'Ann Lee wrote </script><img src=x onerror=alert(1)>. "=SUM(A1)\tis it," she said.'}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("entities")
    run(written(folder / "news.jsonl", HOSTILE), "-o", folder / "news.db", "--workers", 1)
    return folder / "news.db"


def run(*arguments):
    done = CliRunner().invoke(cli, ["entities", *map(str, arguments)])
    assert done.exit_code == 0, done.output


def test_json_lines_hold_what_python_shows(table, tmp_path):
    for name in ("entities", "mentions", "quotations"):
        run(table, "-o", tmp_path / f"{name}.jsonl")
    rows = {path.stem: list(map(json.loads, path.read_text("utf-8").splitlines())) for path in tmp_path.iterdir()}
    entities = list(link_entities(table))
    assert [(row["id"], row["name"], tuple(row["aliases"])) for row in rows["entities"]] == [
        (each.id, each.name, each.aliases) for each in entities
    ]
    for kind in ("mentions", "quotations"):
        exported = [(row["entity"], row["document"], row["start"], row["text"]) for row in rows[kind] if row["entity"]]
        held = [(each.id, one.document, one.start, one.text) for each in entities for one in getattr(each, kind)]
        assert sorted(exported) == sorted(held) != []


def test_a_cell_stays_text(table, tmp_path):
    run(table, "-o", tmp_path / "out.csv", "--table", "mentions")
    with open(tmp_path / "out.csv", encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'=1+1" in cells and not any(cell.startswith("=") for cell in cells)


def test_a_copy_is_the_same_table(tmp_path):
    (entities := link_entities(results())).save(tmp_path / "copy.db")
    assert summary(link_entities(tmp_path / "copy.db")) == summary(entities)


@pytest.mark.parametrize("more", [["-o", "out.xml"], ["-o", "out.html", "--table", "mentions"], ["other.txt"]])
def test_a_wrong_command_writes_nothing(table, more, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(cli, ["entities", str(table), *more]).exit_code and not os.listdir()


def test_one_table_never_overwrites_another(table, tmp_path):
    link_entities(results()[:1], other := tmp_path / "other.db").close()
    before = other.read_bytes()
    assert CliRunner().invoke(cli, ["entities", str(table), "-o", str(other)]).exit_code == 2
    assert other.read_bytes() == before


@pytest.mark.parametrize("form", ["%s left.", '{"text": "%s left."}'])
def test_one_piped_text_does_not_replace_another(form, tmp_path):
    for name in ("Ann Lee", "Bob Ray"):
        CliRunner().invoke(cli, ["entities", "-", "-o", str(tmp_path / "piped.db"), "--workers", "1"], form % name)
    assert {entity.name for entity in link_entities(tmp_path / "piped.db")} == {"Ann Lee", "Bob Ray"}


def test_the_page_in_a_browser(table, tmp_path):
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or pytest.skip("Chromium is not installed")
    api = pytest.importorskip("playwright.sync_api")
    run(table, "-o", tmp_path / "entities.html")
    with api.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, env=os.environ | {"LD_PRELOAD": ""}).new_page()
        asked, faults = [], []
        page.on("request", lambda request: asked.append(request.url))
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.goto(address := (tmp_path / "entities.html").as_uri())
        page.get_by_label("Search names").fill("BERNIE")
        page.get_by_label("Search names").press("Enter")
        api.expect(page.locator("#list a")).to_have_count(1)
        api.expect(page.locator("h1")).to_have_text("Bernard Ebbers")
        api.expect(page.locator("main")).to_contain_text("I am innocent")
        page.locator("main").get_by_role("link", name="WorldCom").click()
        api.expect(page.locator("h1")).to_have_text("WorldCom")
        page.get_by_label("Search names").fill("ann lee")
        page.locator("#list a").click()
        api.expect(page.locator("main")).to_contain_text("</script><img src=x")
    assert asked == [address] and not faults
