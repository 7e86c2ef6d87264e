// The slot was sized for MLIR's default layout, in which this struct has 12 bytes.
module attributes {llvm.data_layout = "e-m:e-i64:64-n32:64-S128"} {
  llvm.func @spill(%event: !llvm.struct<(i32, i64)>) {
    %bytes = llvm.mlir.constant(12 : i32) : i32
    %slot = llvm.alloca %bytes x i8 {alignment = 8 : i64} : (i32) -> !llvm.ptr
    llvm.store %event, %slot : !llvm.struct<(i32, i64)>, !llvm.ptr
    llvm.return
  }
}
