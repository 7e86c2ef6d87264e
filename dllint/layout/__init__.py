"""What a file says about layouts, and what MLIR and LLVM make of it."""
