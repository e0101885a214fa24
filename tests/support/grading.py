"""A copy of the example course, in the real nbgrader."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.api import Gradebook

from client import ROOT

ASSIGNMENT, NOTEBOOK = "first-kernels", "problems"


@dataclass
class Course:
    root: Path

    @classmethod
    def copy_to(cls, folder: Path) -> "Course":
        return cls(Path(shutil.copytree(ROOT / "classroom" / "course", folder / "course")))

    def nbgrader(
        self, *arguments: str, cwd: Path | None = None, status: int = 0, **env: str
    ) -> str:
        # nbgrader runs `alembic` by name.
        env["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        done = subprocess.run(
            ["nbgrader", *arguments],
            cwd=cwd or self.root,
            env=os.environ | {"JUPYTER_CONFIG_DIR": str(self.root.parent)} | env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stderr

    def path(self, *folders: str) -> Path:
        return self.root.joinpath(*folders, ASSIGNMENT, f"{NOTEBOOK}.ipynb")

    def read(self, *folders: str) -> NotebookNode:
        notebook: NotebookNode = nbformat.read(self.path(*folders), as_version=4)
        return notebook

    def write(self, notebook: NotebookNode, *folders: str) -> None:
        self.path(*folders).parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, self.path(*folders))

    def marks(self, learner: str) -> dict[str, float | None]:
        """`None` stands for a mark that is left for the teacher."""
        with Gradebook(f"sqlite:///{self.root}/gradebook.db") as book:
            grades = book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, learner).grades
            assert all(grade.needs_manual_grade == (grade.auto_score is None) for grade in grades)
            return {grade.name: grade.auto_score for grade in grades}


def by_name(notebook: NotebookNode) -> dict[str, NotebookNode]:
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}
