target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.stamp = type { i8, i64 }
%struct.event = type { i16, %struct.stamp, ptr }

@queue = global [4 x %struct.event] zeroinitializer
