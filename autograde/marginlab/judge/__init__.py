"""From one submission to its result. Nothing in this package imports nbgrader.

Read the modules in this order:

worker       the process that the commands and plug-ins start, and how they talk to it
joining      marks each of an assignment's notebooks, and joins their results
submission   which file the student meant for a notebook, and which others nobody has read
sorting      which of several notebooks a file is
marking      takes one notebook through the steps below
readings     its code, as Jupyter ran it or with repairs
student      one reading, running in the sandbox
history      which of its statements an answer relies on
answers      its functions and values, as a test sees them
testing      the source's test cells
verdicts     from the end of a test to a mark
attempts     one run of one test
scoring      all the tests, with their second chances
placing      the reading in which live tests stand among the student's cells
live_scoring those tests, with their second chances; `live_verdicts` gives their marks
writing      the student's written answers and notes
outputs      what the code in those answers prints and draws, for the marker
doubts       when a loss has to wait for a person; `blanks` for answers that are not there
wording      what the student is told about a second chance
result       what comes out
fingerprint  what a result is about, with `imported`, the instructor's modules
choice       the notebook that a person chose, where two differ
explanation  the judge's part in `explain`, with `replay` and `as_code`
proof        the judge's part in `generate`
"""
