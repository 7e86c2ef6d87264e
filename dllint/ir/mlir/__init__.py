"""The custom and the generic form of MLIR."""
