; The descriptor has 32-bit numbers, so the kernel finds a length of 1 in place of 7.
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"

%view = type { ptr, ptr, i32, i32, i32 }
@all = global [7 x float] zeroinitializer
@view = global %view { ptr @all, ptr @all, i32 0, i32 7, i32 1 }

declare i64 @_mlir_ciface_length(ptr)

define i64 @main() {
  %length = call i64 @_mlir_ciface_length(ptr @view)
  ret i64 %length
}
