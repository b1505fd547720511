; Made by `make native` from hooks.c. Do not edit. dba41147c023256b
; ModuleID = 'python/hlox/_export/hooks.c'
source_filename = "python/hlox/_export/hooks.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.cpu_set_t = type { [16 x i64] }

@load_hook = internal constant ptr @on_load, section ".init_array", align 8
@unload_hook = internal constant ptr @hlox_pool_stop, section ".fini_array", align 8
@llvm.compiler.used = appending global [2 x ptr] [ptr @load_hook, ptr @unload_hook], section "llvm.metadata"

; Function Attrs: nounwind uwtable
define internal void @on_load() #0 {
entry:
  %cpus = alloca %struct.cpu_set_t, align 8
  %call = tail call i32 @pthread_atfork(ptr noundef null, ptr noundef null, ptr noundef nonnull @hlox_pool_forget) #4
  call void @llvm.lifetime.start.p0(ptr nonnull %cpus) #4
  %call1 = call i32 @sched_getaffinity(i32 noundef 0, i64 noundef 128, ptr noundef nonnull %cpus) #4
  %cmp = icmp eq i32 %call1, 0
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %call2 = call i32 @__sched_cpucount(i64 noundef 128, ptr noundef nonnull %cpus) #4
  %conv = sext i32 %call2 to i64
  call void @hlox_pool_set_limit(i64 noundef %conv) #4
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  call void @llvm.lifetime.end.p0(ptr nonnull %cpus) #4
  ret void
}

declare void @hlox_pool_stop() #1

; Function Attrs: nounwind
declare i32 @pthread_atfork(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #2

declare void @hlox_pool_forget() #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: nounwind
declare i32 @sched_getaffinity(i32 noundef, i64 noundef, ptr noundef) local_unnamed_addr #2

declare void @hlox_pool_set_limit(i64 noundef) local_unnamed_addr #1

; Function Attrs: nounwind
declare i32 @__sched_cpucount(i64 noundef, ptr noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
