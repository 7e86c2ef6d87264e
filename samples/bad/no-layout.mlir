// A triple gives MLIR no layout: this function returns 12, where C's sizeof is 16.
module attributes {llvm.target_triple = "x86_64-unknown-linux-gnu"} {
  llvm.func @size_of_entry() -> i64 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, i64)>
    %size = llvm.ptrtoint %end : !llvm.ptr to i64
    llvm.return %size : i64
  }
}
