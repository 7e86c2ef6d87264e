"""Reads text into op records. It knows no layout."""
