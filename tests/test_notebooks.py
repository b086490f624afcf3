import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
SOLUTION = re.compile(r"<summary>Solution</summary>\s*```python\n(.*?)```", re.S)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_and_its_solutions_run_from_any_folder(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(path, 4)
    solutions = [code for cell in notebook.cells for code in SOLUTION.findall(cell.source)]
    assert len(solutions) >= 3
    assert all("assert" in code for code in solutions)
    notebook.cells += [nbformat.v4.new_code_cell(code) for code in solutions]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebook_is_small_shows_figures_and_uses_public_names(path):
    cells = nbformat.read(path, 4).cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert path.stat().st_size < 10**6
    assert "What you will learn" in cells[0].source
    assert any("image/png" in output.get("data", {}) for cell in code for output in cell.outputs)
    assert not any(re.search(r"\w\._[a-z]", cell.source) for cell in code)
