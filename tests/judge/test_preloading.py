"""What the sandbox loads once, so that each student's process does not have to."""

from classroom import cell, nbgrader_cell


def preloaded(room, *cells):
    with room.editing_source() as source:
        source["cells"] += cells
    (plan,) = room.assignment.plan.notebooks
    return plan.setup_imports


def test_the_imports_of_an_ordinary_cell_are_loaded_and_those_of_an_answer_are_not(short_room):
    ordinary = cell("import matplotlib.pyplot as plt") | {"id": "imports"}
    found = preloaded(short_room, ordinary, nbgrader_cell("answer", "import fractions"))
    assert "matplotlib.pyplot" in found
    assert "fractions" not in found


def test_a_handed_out_module_keeps_its_name(short_room):
    (short_room.assignment.path("source") / "statistics.py").write_text("N = 1")
    found = preloaded(short_room, cell("import fractions, statistics") | {"id": "imports"})
    assert "fractions" in found
    assert "statistics" not in found
