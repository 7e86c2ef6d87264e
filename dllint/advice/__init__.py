"""Wording and repairs that rules build their findings from."""
