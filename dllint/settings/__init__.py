"""The settings, their schema and the names of the rules."""
