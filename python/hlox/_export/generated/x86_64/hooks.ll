; Made by `make native` from hooks.c. Do not edit. b9684a6c1224d1a6
; ModuleID = 'python/hlox/_export/hooks.c'
source_filename = "python/hlox/_export/hooks.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.cpu_set_t = type { [16 x i64] }

@load_hook = internal constant ptr @on_load, section ".init_array.101", align 8
@unload_hook = internal constant ptr @hlox_pool_stop, section ".fini_array", align 8
@hlox_default_threads = external local_unnamed_addr global i32, align 4
@.str = private unnamed_addr constant [17 x i8] c"HLOX_NUM_THREADS\00", align 1
@llvm.compiler.used = appending global [2 x ptr] [ptr @load_hook, ptr @unload_hook], section "llvm.metadata"

; Function Attrs: nounwind uwtable
define internal void @on_load() #0 {
entry:
  %mask.i = alloca [64 x %struct.cpu_set_t], align 16
  %call = tail call i32 @pthread_atfork(ptr noundef null, ptr noundef null, ptr noundef nonnull @hlox_pool_forget) #7
  %call.i = tail call ptr @getenv(ptr noundef nonnull @.str) #7
  %tobool.not.i = icmp eq ptr %call.i, null
  br i1 %tobool.not.i, label %if.end.i, label %land.lhs.true.i

land.lhs.true.i:                                  ; preds = %entry
  %call.i.i = tail call i64 @strtol(ptr noundef nonnull captures(none) %call.i, ptr noundef null, i32 noundef 10) #7
  %conv.i.i = trunc i64 %call.i.i to i32
  %cmp.i = icmp sgt i32 %conv.i.i, 0
  br i1 %cmp.i, label %default_threads.exit, label %if.end.i

if.end.i:                                         ; preds = %land.lhs.true.i, %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %mask.i) #7
  %call3.i = call i32 @sched_getaffinity(i32 noundef 0, i64 noundef 8192, ptr noundef nonnull %mask.i) #7
  %tobool4.not.i = icmp eq i32 %call3.i, 0
  br i1 %tobool4.not.i, label %cond.true.i, label %cond.end.i

cond.true.i:                                      ; preds = %if.end.i
  %call6.i = call i32 @__sched_cpucount(i64 noundef 8192, ptr noundef nonnull %mask.i) #7
  %0 = sext i32 %call6.i to i64
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.true.i, %if.end.i
  %cond.i = phi i64 [ %0, %cond.true.i ], [ 256, %if.end.i ]
  %call7.i = call i64 @hlox_cpu_quota() #7
  %cond13.i = call i64 @llvm.smin.i64(i64 %cond.i, i64 %call7.i)
  %conv14.i = trunc i64 %cond13.i to i32
  call void @llvm.lifetime.end.p0(ptr nonnull %mask.i) #7
  br label %default_threads.exit

default_threads.exit:                             ; preds = %land.lhs.true.i, %cond.end.i
  %retval.0.i = phi i32 [ %conv14.i, %cond.end.i ], [ %conv.i.i, %land.lhs.true.i ]
  store i32 %retval.0.i, ptr @hlox_default_threads, align 4
  %call2 = call i32 @hlox_set_threads(i32 noundef 0) #7
  ret void
}

declare void @hlox_pool_stop() #1

; Function Attrs: nounwind
declare i32 @pthread_atfork(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #2

declare void @hlox_pool_forget() #1

declare i32 @hlox_set_threads(i32 noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: nofree nounwind memory(read)
declare noundef ptr @getenv(ptr noundef captures(none)) local_unnamed_addr #4

; Function Attrs: nounwind
declare i32 @sched_getaffinity(i32 noundef, i64 noundef, ptr noundef) local_unnamed_addr #2

; Function Attrs: nounwind
declare i32 @__sched_cpucount(i64 noundef, ptr noundef) local_unnamed_addr #2

declare i64 @hlox_cpu_quota() local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn
declare i64 @strtol(ptr noundef readonly, ptr noundef captures(none), i32 noundef) local_unnamed_addr #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #6

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nofree nounwind memory(read) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
