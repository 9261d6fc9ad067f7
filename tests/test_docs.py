"""The manual's `python` and `sh` examples run, page by page, and its links lead somewhere."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import puzzlekit as pk

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE))


@pytest.mark.parametrize(
    ("page", "language"),
    [(page, language) for page in PAGES for language in ("python", "sh") if examples(page, language)],
    ids=lambda value: getattr(value, "stem", value),
)
def test_the_examples_run(page, language):
    shutil.copytree(ROOT / "data" / "samples", "data/samples")
    shell = [sys.executable] if language == "python" else ["bash", "-e", "-o", "pipefail"]
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "MPLBACKEND": "agg"}
    done = subprocess.run([*shell, "-c", examples(page, language)], env=variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_is_listed_and_every_public_name_is_described():
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in PAGES[0].read_text()] == []
    manual = "".join(page.read_text() for page in PAGES)
    modules = (pk, pk.sudoku, pk.sudoku.kernels, pk.trapezi, pk.lab)
    names = [*pk.sudoku.STRATEGIES, *(name for module in modules for name in module.__all__)]
    assert [name for name in names if not re.search(rf"[`.]{name}\b", manual)] == []
