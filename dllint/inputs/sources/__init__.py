"""Finds the layout strings and the IR in source code, Markdown and RUN lines."""
