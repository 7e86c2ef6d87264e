// Without dllint.toml, dllint would know none of this, and find nothing.
#devices = #dlti.target_system_spec<
  "N0" = #dlti.target_device_spec<"npu.lanes" = 128, "npu.roundng" = "zero">,
  "N1" = #dlti.target_device_spec<"npu.rounding" = "zero">>

// The target has its stack in space 5.
npu.chip @chip layout(#npu.layout<"npu.stack_space" = 2 : ui32>)
    attributes {npu.triple = "kestrel-acme-none", dlti.target_system_spec = #devices} {
  // One key, two values.
  npu.core @a layout(#npu.layout<"npu.stack_space" = 3 : ui32>) {
  }
  // One property, two keys.
  npu.core @b layout(#npu.layout<"dlti.alloca_memory_space" = 3 : ui32>) {
  }
  // Two kinds of spec.
  module @c attributes {dlti.dl_spec = #dlti.dl_spec<index = 16>} {
  }
}
