"""Finds and reads files, and cuts them into units."""
