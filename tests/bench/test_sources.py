"""The shipped weights see only text whose licence is recorded."""

import pytest

from bench.recipes import sources
from fastcoref.models import registry


@pytest.mark.parametrize("source", ["wikipedia", "books", "text/new.jsonl.gz"])
def test_a_source_without_a_licence_is_refused(source, tmp_path):
    with pytest.raises(ValueError, match="no recorded licence"):
        sources.licensed(tmp_path, source)


def test_the_non_commercial_genres_are_left_out(data):
    genres = {document.name.split("_")[1] for document in sources.gum(data, "dev")}
    assert len(genres) == 10 and genres.isdisjoint({"essay", "fiction", "letter", "podcast", "whow"})


@pytest.mark.parametrize("name", registry.SHIPPED.values())
def test_the_weights_state_their_licence(name):
    assert registry.shipped_record(name).settings["about"]["licence"] == "CC BY-SA 4.0"
