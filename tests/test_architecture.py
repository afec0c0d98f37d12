"""The layers of docs/architecture.md hold, and the quick path stays light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parent.parent / "fastcoref"
# A part may import from itself, and from those that come before it.
ORDER = """
    stored _version _ext core text io scoring solvers models analysis output result conversation resolver training
    batch linking integrations service cli __init__ __main__
""".split()  # noqa: SIM905


def imported_parts(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [node for node in tree.body if not ast.unparse(node).startswith("if TYPE_CHECKING")]
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom | ast.Import):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            for alias in node.names:
                package, _, rest = (prefix + alias.name).partition(".")
                if package == "fastcoref":
                    yield rest.partition(".")[0]


def test_no_part_imports_a_later_one():
    for path in PACKAGE.rglob("*.py"):
        parts = path.relative_to(PACKAGE).with_suffix("").parts
        own = "training" if "training" in parts else parts[0]  # a model's training measures what users get
        if own == "stored" and parts[1] in ("forms", "migration"):  # imported on use
            own = "training"
        assert [
            part for part in imported_parts(path) if part in ORDER and ORDER.index(part) > ORDER.index(own)
        ] == [], path


@pytest.mark.parametrize(
    ("code", "absent"),
    [
        ("pass", "numpy"),
        (
            "fastcoref.resolve('Ida ran. She won.').resolved_text()",
            "scipy sklearn numba torch spacy tqdm langchain_core llama_index",
        ),
    ],
)
def test_heavy_packages_stay_off_the_quick_path(code, absent):
    script = f"import sys, fastcoref; {code}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "fastcoref" in loaded and not set(absent.split()) & set(loaded)
