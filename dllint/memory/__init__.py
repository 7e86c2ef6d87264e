"""Follows pointers and calls, in a module and between modules."""
