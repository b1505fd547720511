; Made by `make native` from cpu.c. Do not edit. 4ea2523e71a0f493
; ModuleID = 'python/hlox/_export/cpu.c'
source_filename = "python/hlox/_export/cpu.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

; Function Attrs: nounwind uwtable
define i1 @hlox_cpu_has(ptr noundef readonly captures(none) %wanted) local_unnamed_addr #0 {
entry:
  %0 = load i64, ptr %wanted, align 8
  %call = tail call i64 @getauxval(i64 noundef %0) #2
  %bits = getelementptr inbounds nuw i8, ptr %wanted, i64 24
  %1 = load i64, ptr %bits, align 8
  %and = and i64 %1, %call
  %cmp = icmp eq i64 %and, %1
  ret i1 %cmp
}

; Function Attrs: nounwind
declare i64 @getauxval(i64 noundef) local_unnamed_addr #1

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #2 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
