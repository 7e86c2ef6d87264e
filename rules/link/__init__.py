"""Modules that are linked into one program disagree."""
