; The string of 32-bit ARM under an AArch64 triple.
target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "aarch64-unknown-linux-gnu"
