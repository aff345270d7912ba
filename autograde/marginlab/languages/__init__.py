"""A course in another language. A language is a folder of gettext catalogues, and no code.

catalogue   one .po file: reading it strictly, and bringing it up to date
speech      a language's catalogues as one, for the kit and the pages
phrasebook  an assignment's translations, looked up by their English
markdown    Markdown in another language, a paragraph at a time
code        a code cell's comments, docstrings and printed text in another language
"""
