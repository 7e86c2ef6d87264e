// Nested specs combine if the inner one only adds keys, and classes of types.
!packet = !llvm.struct<"packet", (i8, i64, i16)>
module @host attributes {
  gpu.container_module,
  llvm.target_triple = "x86_64-unknown-linux-gnu",
  dlti.dl_spec = #dlti.dl_spec<
    i8 = dense<8> : vector<2xi64>,
    i16 = dense<16> : vector<2xi64>,
    i32 = dense<32> : vector<2xi64>,
    i64 = dense<64> : vector<2xi64>,
    "dlti.endianness" = "little">,
  dlti.target_system_spec = #dlti.target_system_spec<
    "CPU" = #dlti.target_device_spec<"L1_cache_size_in_bytes" = 32768 : ui32>>} {
  llvm.mlir.global external @latest() : !packet
  gpu.module @kernels [#rocdl.target<chip = "gfx942">] attributes {
    dlti.dl_spec = #dlti.dl_spec<index = 32, "dlti.alloca_memory_space" = 5 : ui64>} {
  }
}
