// The core inherits the chip's scratch space, and adds an index width.
npu.chip @chip attributes {layout = #npu.layout<"npu.scratch_space" = 2 : ui32>} {
  npu.core @core attributes {layout = #npu.layout<index = 16>} {
  }
}
