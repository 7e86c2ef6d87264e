"""Prints results, with one module for each format of `dllint check` and for each other command.

A format's module has `render(results, color)`, which yields the report in pieces.
"""

FORMATS = ("full", "concise", "json", "sarif", "github", "gitlab")
