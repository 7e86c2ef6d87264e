"""Data only: MLIR's releases, dialects, and DLTI's properties and attributes."""
