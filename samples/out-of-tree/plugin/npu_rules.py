from dllint.plugin import Finding, Note, rule


@rule("npu/dma-alignment", ops=["npu.dma"])
def check(scope):
    """A transfer is less aligned than the chip needs.

    ## Example
    ```mlir
    npu.chip @chip layout(#npu.layout<"npu.dma_alignment" = 16>) {
      func.func @send(%data: vector<8xf32>) {
        npu.dma %data {alignment = 4} : vector<8xf32>
        return
      }
    }
    ```

    ## Use instead
    ```mlir
    npu.chip @chip layout(#npu.layout<"npu.dma_alignment" = 16>) {
      func.func @send(%data: vector<8xf32>) {
        npu.dma %data {alignment = 16} : vector<8xf32>
        return
      }
    }
    ```
    """
    wanted = scope.entry("npu.dma_alignment")
    if not wanted or not wanted.integer:
        return
    for op in scope.ops("npu.dma"):
        stated = op.integer("alignment")
        if stated and stated < wanted.integer:
            yield Finding(
                op.location,
                f"this transfer is aligned to {stated}, but the chip needs {wanted.integer}",
                help=f"write alignment = {wanted.integer}",
                notes=[Note(wanted.location, "required here")],
            )
