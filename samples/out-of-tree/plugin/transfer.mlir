npu.chip @chip layout(#npu.layout<"npu.dma_alignment" = 16>) {
  func.func @send(%data: vector<8xf32>) {
    npu.dma %data {alignment = 4} : vector<8xf32>
    return
  }
}
