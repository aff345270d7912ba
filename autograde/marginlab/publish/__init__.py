"""From an assignment's source to its hand-out, and the proofs that it is fit to hand out.

handout        what students get beside the notebook, and the search for leaks in it
student_view   a cell of the source as students get it
own_checks     gives each of several notebooks its own visible checks
proving        has the judge try the tests, for `generate`
requirements   finds the packages that an assignment imports but does not list
stated_marks   compares the marks in a notebook's text with its cells' points
one_file       a hand-out as one notebook; `unpacking` is what its first cell runs
edition        a hand-out in another language
messages       an assignment's texts to translate; `own_messages` has marginlab's own
releasing      puts a new release in place, whole or not at all
pytest_plugin  makes `pytest` prove a course's exercises, as `pytest_items`
questions      each test cell, with its records and its model answers
fairness       what must hold of a question for its marks to be fair
variants       what must hold of all the variants of a `Personal`
mutants        small changes to a model answer
shortcuts      answers that do no work
right_answers  reads the instructor's other right answers
solved         runs a source notebook in this process
apart          tries code that may never end in a copy of this process
"""
