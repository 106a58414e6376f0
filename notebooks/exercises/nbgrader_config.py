import json

from nbgrader.preprocessors import NbGraderPreprocessor
from nbformat.v4 import new_code_cell

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "assay"
c.ClearSolutions.code_stub = {"go": '// YOUR CODE HERE\npanic("not answered yet")'}


class PinStudent(NbGraderPreprocessor):
    """Marks on the data of the student's nbgrader id, whatever name they typed."""

    def preprocess(self, nb, resources):
        name = json.dumps(resources["nbgrader"]["student"], ensure_ascii=False)
        for index, cell in enumerate(nb.cells):
            if cell.metadata.get("nbgrader", {}).get("grade_id", "").endswith("-setup"):
                nb.cells.insert(index, new_code_cell("student := " + name))
                break
        return nb, resources


c.Autograde.autograde_preprocessors.insert(0, PinStudent)
