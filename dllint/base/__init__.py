"""Offsets, errors, limits, caches and wording, which every other folder uses."""
