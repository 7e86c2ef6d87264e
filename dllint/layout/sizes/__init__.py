"""How MLIR, LLVM and ClangIR size types, and how specs and layouts translate."""
