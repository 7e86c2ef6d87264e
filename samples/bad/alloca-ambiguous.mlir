// Two keys name one property. mlir-opt accepts this, and answers 5 in @inner.
module @outer attributes {dlti.dl_spec = #dlti.dl_spec<"dlti.alloca_memory_space" = 5 : ui64>} {
  module @middle attributes {dlti.dl_spec = #dlti.dl_spec<"my_dlti.alloca_memory_space" = 3>} {
    module @inner attributes {dlti.dl_spec = #dlti.dl_spec<>} {
    }
  }
}
