// Right for MLIR 16 (try --mlir-version 16). --fix brings it up to date.
module attributes {dlti.dl_spec = #dlti.dl_spec<
  #dlti.dl_entry<i64, dense<64> : vector<2xi32>>,
  #dlti.dl_entry<!llvm.ptr<i8, 3>, dense<32> : vector<3xi32>>>} {
}
