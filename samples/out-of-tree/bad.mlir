// Without dllint.toml, dllint would know none of these ops, and find nothing.
npu.chip @chip attributes {layout = #npu.layout<"npu.scratch_space" = 2 : ui32>} {
  // One key, two values.
  npu.core @a attributes {layout = #npu.layout<"npu.scratch_space" = 3 : ui32>} {
  }
  // One property, two keys.
  npu.core @b attributes {layout = #npu.layout<"dlti.alloca_memory_space" = 3 : ui32>} {
  }
  // Two kinds of spec.
  module @c attributes {dlti.dl_spec = #dlti.dl_spec<index = 16>} {
  }
}
