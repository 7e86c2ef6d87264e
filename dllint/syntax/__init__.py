"""Bytes to located types and attributes, without parsing any op."""
