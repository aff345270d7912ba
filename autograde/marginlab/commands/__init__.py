"""One module for each command. Its `run` takes the command's options, and returns its status.

init, upgrade, new_secret  make a course, and keep it usable
generate, translate        make the hand-outs, and their catalogues
roster, deadline           read the class list, and set deadlines
collect, accept            take in the work, and settle doubts about it
grade, explain             give the automatic marks, and explain one of them
mark, workbook             let people mark, in a browser or in Excel
feedback, report           write the pages for students and for the instructor
export                     writes the marks of one assignment
demo                       grades a simulated class

These modules are parts of those commands:

term           `export` for the whole term
own_sheet      `export --into` for the instructor's own sheet
export_target  where an export goes
whose_work     what the commands say about work whose student is not clear
terminal       opens the course, and talks to the instructor
"""
