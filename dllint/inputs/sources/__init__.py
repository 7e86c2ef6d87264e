"""Finds the layout strings and the IR that lie in source code, Markdown and RUN lines.

`strings.py` is the entry for source code. It cuts a file into tokens (`tokens.py`, `folding.py`,
`code.py`), keeps the literals that look like layouts (`contents.py`), and leaves out those that the
program does not use whole (`usage.py`).
"""
