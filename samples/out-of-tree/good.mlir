#layout = #npu.layout<
  !npu.ptr<1> = dense<16> : vector<3xi64>,
  "npu.stack_space" = 5 : ui32,
  "dlti.stack_alignment" = 128>
#devices = #dlti.target_system_spec<
  "N0" = #dlti.target_device_spec<"npu.lanes" = 16, "npu.rounding" = "zero">,
  "N1" = #dlti.target_device_spec<"npu.lanes" = 64>>

npu.chip @chip layout(#layout)
    attributes {npu.triple = "kestrel-acme-none", dlti.target_system_spec = #devices} {
  // The core inherits the chip's entries, and adds an index width.
  npu.core @core layout(#npu.layout<index = 32>) {
  }
}
