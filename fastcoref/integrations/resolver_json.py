"""A resolver as JSON, and back: its model by name or path, and its options."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from fastcoref.core.errors import ModelError, UsageError
from fastcoref.models.base import Options
from fastcoref.models.file import digest_of
from fastcoref.models.registry import lasting_name, successor
from fastcoref.resolver import Resolver, load
from fastcoref.text.aliases import Aliases


def describe(resolver: Resolver) -> dict[str, Any]:
    """Resolvers that differ are described differently, even if their models have no name."""
    options = {name: plain(value) for name, value in vars(resolver._options).items() if value != getattr(Options, name)}
    if name := lasting_name(resolver._shipped_as or ""):
        return {"model": name, "options": options}
    return {"model": resolver._path, "sha256": digest_of(resolver._model.to_record()), "options": options}


def from_description(description: object) -> Resolver:
    if not isinstance(description, Mapping) or not description.get("model"):
        raise UsageError(
            "this dict names no model, as when the model was trained in memory; `save` it and build the step with "
            "`fastcoref.load` of that file, or pass it here as `resolver=`"
        )
    model = successor(description["model"])
    resolver = load(model, **description.get("options", {}))
    if "sha256" in description and description["sha256"] != digest_of(resolver._model.to_record()):
        raise ModelError(
            f"{model}: not the model that this dict was made with; put that one back, or pass another as `resolver=`"
        )
    return resolver


def plain(option: object) -> Any:
    """An option's value as JSON holds it. numpy's numbers pass for options too."""
    if isinstance(option, Aliases):
        return option.to_dict()
    if isinstance(option, tuple):
        return list(option)
    return float(option) if isinstance(option, Real) and not isinstance(option, bool) else option
