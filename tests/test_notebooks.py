import os
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import puzzlekit as pk

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
HIDE_EXTRAS = "import sys; sys.modules.update(dict.fromkeys(['ortools', 'pysat', 'dask', 'distributed']))"

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def printed_by(path, first_cell="", until=None):
    """Run a notebook on a token budget, in the test's own folder: all of it, or up to a cell that holds `until`."""
    notebook = nbformat.read(path, 4)
    if until:
        del notebook.cells[next(place for place, cell in enumerate(notebook.cells, 1) if until in cell.source) :]
    notebook.cells.insert(0, nbformat.v4.new_code_cell(first_cell))
    NotebookClient(notebook, timeout=500).execute(env=os.environ | {"PUZZLEKIT_QUICK": "1"})
    return "".join(output.get("text", "") for cell in notebook.cells for output in cell.get("outputs", []))


@each_notebook
def test_it_runs_offline_without_the_extras(path):
    printed = printed_by(path, HIDE_EXTRAS)
    assert "Suite: lookalike" in printed or path.name[0] in "57"
    assert ("skipping" in printed.lower()) == (path.name[0] in "3567")
    assert " failed in " not in printed


def test_the_peers_join_in_when_installed():
    pytest.importorskip("pysat")
    pytest.importorskip("ortools")
    printed_by(NOTEBOOKS[4], until="race = pk.compare")
    runs = pk.lab.load("hexagons").runs
    assert set(runs["strategy"]) == set(pk.trapezi.STRATEGIES) and "failed" not in set(runs["outcome"])


def test_the_submission_is_written(official):
    printed_by(NOTEBOOKS[5])
    assert Path("submission.zip").is_file()


@each_notebook
def test_it_is_committed_small_and_with_clean_outputs(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    assert path.stat().st_size < 1_500_000
    assert cells[0].metadata.tags == ["parameters"]
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert not re.search(r"(?<!\S)/\w+/", output.get("text", "") + output.get("data", {}).get("text/plain", ""))
        assert "application/vnd.jupyter.widget-view+json" not in output.get("data", {})


@each_notebook
def test_its_links_lead_to_files(path):
    text = "".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    assert [link for link in re.findall(r"\]\(([^)#]+)", text) if not (path.parent / link).exists()] == []
