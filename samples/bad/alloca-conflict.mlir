// The host and the device give one key two values.
module @host attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 0 : ui64>} {
  gpu.module @gpu attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {
  }
}
