"""A class's marks, from the judge's results to each student's standing.

freshness    whose result still holds
grading      shares the other submissions among the judges, and saves each result
autograded   the notebook that a marker sees, with its `attachments` and `pictures`
recording    writes a result into the gradebook; `basis` says when a manual mark goes back
gradebook    reads an assignment's rows
hand_marks   reads, saves and undoes the marks that people give
dealing      shares a question's answers among the markers who are at work
wording      today's words for the mistakes in a result
arrival      when and how the work came in
standing     each student's status and total, which every page and export shows
stock        the same for an assignment that stays with stock nbgrader
term         each student's total for the term
time_sheet   reads students' own deadlines, or the times of their work, from a sheet
roster       the class list in the gradebook
joining      tells whose each piece of work is; `moving` puts it and its marks under that id
teams        gives a group's standing to its members
disputes     holds work that a later class list would give to another student
absence      why a student with no work may have handed some in, such as an `unplaced` file
settling     what a person does about held work
identical    work that two students share; `giver` says who gave a mark
migration    carries the marks of an earlier release over
same_ids     the students who typed the same id
workbook     markers' shares as Excel files, and the marks that come back in them
export       the standings as CSV
"""
