// Right on its own. Check it with its caller: dllint --link kernel.mlir main.c
func.func @length(%all: memref<?xf32>) -> index attributes {llvm.emit_c_interface} {
  %first = arith.constant 0 : index
  %length = memref.dim %all, %first : memref<?xf32>
  return %length : index
}
