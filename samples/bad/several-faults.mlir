// mlir-opt would report one of these at a time, and point at `module`.
#wide = dense<[128, 64]> : vector<2xi64>  // swapped: the ABI alignment comes first
module attributes {dlti.dl_spec = #dlti.dl_spec<
  i128 = #wide,
  f32 = dense<4> : vector<2xi64>,         // bytes, where bits are wanted
  "dlti.stack_aligment" = 128,            // a typo
  index = 32,
  index = 32>} {                          // a repeat
}
