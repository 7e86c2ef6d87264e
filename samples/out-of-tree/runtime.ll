; Built for a 64-bit host by mistake.
target datalayout = "e-p:64:64-i64:64-S128-A5"
target triple = "kestrel-acme-none"
