"""Utilities that know nothing of layouts: offsets, errors, limits, caches and wording."""
