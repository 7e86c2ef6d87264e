"""Selects and runs rules, and turns their findings into diagnostics and fixes."""
