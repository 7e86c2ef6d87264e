"""The chosen MLIR release rejects the file or crashes on it."""
