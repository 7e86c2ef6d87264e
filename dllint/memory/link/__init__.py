"""Programs of several modules: a small summary of each, and the pairs that meet between them."""
