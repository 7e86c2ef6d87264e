// Right on its own. Check it with its caller: dllint --link samples/link
module attributes {llvm.data_layout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"} {
  func.func @length(%all: memref<?xf32>) -> index attributes {llvm.emit_c_interface} {
    %first = arith.constant 0 : index
    %length = memref.dim %all, %first : memref<?xf32>
    return %length : index
  }
}
