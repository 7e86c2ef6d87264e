"""Bytes to places: finds words, braces, dictionaries and lit directives without parsing."""
