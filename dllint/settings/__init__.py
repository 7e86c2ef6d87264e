"""Reads dllint.toml and the baseline, and knows the names of the rules."""
