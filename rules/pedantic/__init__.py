"""Tidiness. Off by default."""
