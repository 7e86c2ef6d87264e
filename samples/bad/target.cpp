// A back end that states its layouts itself.
void configure(llvm::Module &module, bool gpu) {
  if (gpu) {
    module.setTargetTriple(llvm::Triple("nvptx64-nvidia-cuda"));
    module.setDataLayout("e-i64:64-i128:128-v16:16-v32:32-n16:32:64");
  } else {
    module.setDataLayout("e-m:e-i64:64-f80:128"
                         "-n8:16:32:64-S128");
  }
}
