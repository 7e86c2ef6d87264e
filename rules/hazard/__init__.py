"""MLIR accepts the file, then crashes, ignores the setting or gives wrong code."""
