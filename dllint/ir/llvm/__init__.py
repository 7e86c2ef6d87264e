"""LLVM IR, read into the records that MLIR's importer would make of it."""
