"""Conclusions from the model that several rules share."""
