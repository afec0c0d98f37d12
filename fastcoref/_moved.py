"""Where the modules of earlier releases went, since users' pickles name them.

Importing an old path gives a stand-in that forwards to the module's present home. Nothing is imported until then.
"""

from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

# Old path -> present path. An old package needs a row too, for Python imports it on the way to its modules.
MOVED = {
    "fastcoref.clustering": "fastcoref.core.clustering",
    "fastcoref.decode": "fastcoref.solvers",
    "fastcoref.decode.affinity": "fastcoref.solvers.affinity",
    "fastcoref.decode.ilp": "fastcoref.solvers.ilp",
    "fastcoref.decode.ilp.solve": "fastcoref.solvers.ilp.solve",
    "fastcoref.document": "fastcoref.core.document",
    "fastcoref.entities": "fastcoref.analysis.entities",
    "fastcoref.errors": "fastcoref.core.errors",
    "fastcoref.explanation": "fastcoref.analysis.explanation",
    "fastcoref.features": "fastcoref.models.classic.features",
    "fastcoref.features.sets": "fastcoref.models.classic.features",
    "fastcoref.learn": "fastcoref.training",
    "fastcoref.learn.lexicon": "bench.recipes.classic_lexicon",  # rewrites a source file, so it is for a checkout
    "fastcoref.learn.systems": "fastcoref.models.classic.systems",
    "fastcoref.metrics": "fastcoref.scoring.metrics",
    "fastcoref.metrics.intervals": "fastcoref.scoring.intervals",
    "fastcoref.metrics.scores": "fastcoref.scoring.scores",
    "fastcoref.models.linear": "fastcoref.models.classic",
    "fastcoref.models.linear.design": "fastcoref.models.classic.design",
    "fastcoref.models.linear.model": "fastcoref.models.classic.model",
    "fastcoref.rewrite": "fastcoref.analysis.rewrite",
    "fastcoref.rewrite.editor": "fastcoref.analysis.rewrite.editor",
    "fastcoref.rewrite.passage": "fastcoref.analysis.rewrite.passage",
    "fastcoref.rewrite.phrases": "fastcoref.analysis.rewrite.phrases",
    "fastcoref.spacy_component": "fastcoref.integrations.spacy",
}


class MovedModules:
    """A finder and loader for ``sys.meta_path``. Put last, it is asked only for modules that do not exist."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in MOVED:
            return None
        loader: Any = self  # not an importlib.abc.Loader, whose import takes longer than the package's own
        return ModuleSpec(name, loader, is_package=any(old.startswith(f"{name}.") for old in MOVED))

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        home = import_module(MOVED[module.__name__])

        def forward(name: str) -> Any:
            if name.startswith("__"):  # with its home's __path__, that package's modules could be imported twice
                raise AttributeError(name)
            return getattr(home, name)

        vars(module)["__getattr__"] = forward

    def get_code(self, name: str) -> CodeType:
        """What ``python -m`` runs."""
        return compile(f"import runpy; runpy.run_module({MOVED[name]!r}, run_name='__main__')", name, "exec")
