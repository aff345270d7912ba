"""Where students' code runs. Nothing in this package imports an exercise or the reference.

process   the judge's side: starts children, asks them, and enforces the limits
server    a process with the libraries loaded, which forks one child at a time
messages  what the judge asks of a child, and what the child replies
child     answers those requests
endless   proves that a loop is endless, from the state that loop_state reads
loop_state everything on which the further course of a `while` loop depends
shell     runs a notebook's cells
live      runs a test that needs live objects among those cells
figures   closes Matplotlib's figures when Jupyter would
outputs   what a cell prints and draws, where a marker has to see that
complaints whether a live test has written to stderr
stand_ins fits our version of a function to the student's calls
sharing   what a plain test would notice of a function's side effects
seeding   makes random numbers repeat
allowed   which files and packages a child may use
confine   has the kernel enforce that
trial     tries each allowed library in the sandbox, for `generate`
environment the environment variables of the judge and of students' code
"""
