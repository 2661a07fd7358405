import os
import sys
from pathlib import Path

import nbclient
import nbformat
from helpers import ROOT, toy_recipe


def test_the_notebook_runs_at_toy_size(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    notebook = nbformat.read(ROOT / "pipelines" / "colab.ipynb", 4)
    notebook.cells[1].source += f"\nRECIPE, MINUTES = {str(toy_recipe(tmp_path))!r}, 0.15"
    nbclient.NotebookClient(notebook, skip_cells_with_tag="setup").execute(cwd=tmp_path)
    assert "character_accuracy" in (tmp_path / "errors.html").read_text(encoding="utf-8")
    assert (tmp_path / "exported/recogniser/1/saved_model.pb").exists()
