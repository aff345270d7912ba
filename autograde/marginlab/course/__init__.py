"""A course as it lies on disk. This file imports nothing, as the sandbox loads some of these.

folders        the course, and where an assignment's things lie
settings       what nbgrader_config.py may set: `limits`, `lateness` and `self_check`
weights        what each assignment is worth in the total for the term
database       opens nbgrader's gradebook
names          a person's name, in the order of its language
secret         from which the hidden inputs are drawn
notebook       a notebook file as a list of cells
kit_cell       the cell that carries the files of a one-file notebook
code, parsing  what a cell's text tells without being run
plan           what an assignment's source notebook asks for
assignment_plan the plans of all of an assignment's notebooks
editions       which languages the course hands out, and what it has handed out in them
live           which tests run in the student's process; `bans` finds some that have to
autotests      nbgrader's AUTOTEST lines, written out as asserts
swapping       puts other functions in the place of a notebook's own
rubric         a written question's items, from its `rubric_line`, with lasting `rubric_ids`
version        which release the course is for; `starter` and `refreshing` hold our own files
adopting       adds those files to a course that nbgrader already runs, with its `own_plugins`
sharing        which assignments marginlab grades, and which stay with stock nbgrader
literal_paths  makes nbgrader work in a folder with any name
"""
