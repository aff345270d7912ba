"""What every hand-out carries: data, pictures and the visible checks. It holds no solution.

checks                    the visible checks
examining                 decides what a check says of one answer
trying                    calls a student's function on the visible cases
guard                     stops code that never ends, or prints without end
reading                   what a check can learn from code without running it
full_width                finds the punctuation of a Chinese keyboard in code
plain                     plain data, and its JSON form
outcome                   what one call returned or raised
compare                   when two answers are the same
rules, conditions         test an answer where several are right
findings                  why an answer is wrong
sentences, advice         what a student is told, in general and about a known mistake
wording                   values as a student would type them
language                  puts text into the student's language
report, panels            the result of a check, and how a notebook shows it
own_numbers, student_ids  the numbers that follow from a student's id
data                      the data sets of the course
solver                    the given solver of ps3
margin_pictures           the pictures of ps1
scan_pictures             the pictures of ps2
experiment_pictures       the pictures of ps3
smo_pictures              the pictures of ps4
draw, showing             what all pictures share, and how they reach the notebook
yours                     gets the student's functions and values for a picture
lettering, own_labels     find a font for the words in a picture
"""

import sys

from . import own_labels
from .checks import check, summary, validating

__all__ = ["check", "summary"]

own_labels.prepare_for_each_cell()

# Validate fails a test cell that writes anything to stderr, even a warning. The grader does not.
if validating():
    sys.stderr = sys.stdout
