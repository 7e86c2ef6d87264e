"""LLVM's layouts, layout strings, triples and targets."""
