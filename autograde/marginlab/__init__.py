"""The grading engine. The page on the architecture describes its folders.

cli      reads the command line
errors   the ways in which work stops short
files    writes a file whole or not at all
startup  makes a command start and end sooner
"""

__version__ = "0.3.0"
