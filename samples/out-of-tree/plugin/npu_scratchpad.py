from dllint.plugin import Finding, Note, rule

SCRATCHPAD = 3  # the memory space


@rule("npu/scratchpad-overflow", keys=["npu.scratchpad_bytes"], severity="error")
def check(scope):
    """The buffers of a chip do not fit its scratchpad.

    ## Example
    ```mlir
    npu.chip @chip layout(#npu.layout<"npu.scratchpad_bytes" = 1024>) {
      func.func @run() {
        %tile = memref.alloc() : memref<16x16xf32, 3>
        %sums = npu.buffer : memref<16xf32, 3>
        return
      }
    }
    ```

    ## Use instead
    ```mlir
    npu.chip @chip layout(#npu.layout<"npu.scratchpad_bytes" = 1024>) {
      func.func @run() {
        %tile = memref.alloc() : memref<16x16xf16, 3>
        %sums = npu.buffer : memref<16xf32, 3>
        return
      }
    }
    ```
    """
    capacity = scope.entry("npu.scratchpad_bytes")
    if not capacity or capacity.integer is None:
        return
    used = 0
    for op in scope.ops("memref.alloc", "npu.buffer"):
        buffer = scope.type(op.result_types[0])
        if buffer.memory_space != SCRATCHPAD:
            continue
        layout = scope.layout_of(buffer)
        if layout.size is None:
            yield Finding(op.location, f"{buffer} cannot be placed: {layout.error}")
            continue
        used += layout.size
        if used > capacity.integer:
            yield Finding(
                op.location,
                f"with this buffer the scratchpad needs {used} bytes, but has {capacity.integer}",
                help="make a buffer smaller, or move one to memory space 0",
                notes=[Note(capacity.location, "the capacity is declared here")],
            )
            return
