; Made by `make native` from hooks.c. Do not edit. 97e1af103446d7f9
; ModuleID = 'python/hlox/_export/hooks.c'
source_filename = "python/hlox/_export/hooks.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.cpu_set_t = type { [16 x i64] }

@load_hook = internal constant ptr @on_load, section ".init_array.101", align 8
@unload_hook = internal constant ptr @hlox_pool_stop, section ".fini_array", align 8
@hlox_default_threads = external local_unnamed_addr global i32, align 4
@.str = private unnamed_addr constant [17 x i8] c"HLOX_NUM_THREADS\00", align 1
@.str.1 = private unnamed_addr constant [36 x i8] c"/sys/fs/cgroup/cpu/cpu.cfs_quota_us\00", align 1
@.str.2 = private unnamed_addr constant [37 x i8] c"/sys/fs/cgroup/cpu/cpu.cfs_period_us\00", align 1
@.str.3 = private unnamed_addr constant [23 x i8] c"/sys/fs/cgroup/cpu.max\00", align 1
@.str.4 = private unnamed_addr constant [3 x i8] c"re\00", align 1
@.str.5 = private unnamed_addr constant [8 x i8] c"%ld %ld\00", align 1
@llvm.compiler.used = appending global [2 x ptr] [ptr @load_hook, ptr @unload_hook], section "llvm.metadata"

; Function Attrs: nounwind uwtable
define internal void @on_load() #0 {
entry:
  %quota.i.i = alloca i64, align 8
  %period.i.i = alloca i64, align 8
  %unused.i.i = alloca i64, align 8
  %mask.i = alloca %struct.cpu_set_t, align 8
  %call = tail call i32 @pthread_atfork(ptr noundef null, ptr noundef null, ptr noundef nonnull @hlox_pool_forget) #8
  %call.i = tail call ptr @getenv(ptr noundef nonnull @.str) #8
  %tobool.not.i = icmp eq ptr %call.i, null
  br i1 %tobool.not.i, label %if.end.i, label %land.lhs.true.i

land.lhs.true.i:                                  ; preds = %entry
  %call.i.i = tail call i64 @strtol(ptr noundef nonnull captures(none) %call.i, ptr noundef null, i32 noundef 10) #8
  %conv.i.i = trunc i64 %call.i.i to i32
  %cmp.i = icmp sgt i32 %conv.i.i, 0
  br i1 %cmp.i, label %default_threads.exit, label %if.end.i

if.end.i:                                         ; preds = %land.lhs.true.i, %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %mask.i) #8
  %call3.i = call i32 @sched_getaffinity(i32 noundef 0, i64 noundef 128, ptr noundef nonnull %mask.i) #8
  %tobool4.not.i = icmp eq i32 %call3.i, 0
  br i1 %tobool4.not.i, label %cond.false.i, label %cond.end.i

cond.false.i:                                     ; preds = %if.end.i
  %call5.i = call i32 @__sched_cpucount(i64 noundef 128, ptr noundef nonnull %mask.i) #8
  %0 = sext i32 %call5.i to i64
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.false.i, %if.end.i
  %cond.i = phi i64 [ %0, %cond.false.i ], [ 256, %if.end.i ]
  call void @llvm.lifetime.start.p0(ptr nonnull %quota.i.i) #8
  store i64 0, ptr %quota.i.i, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %period.i.i) #8
  store i64 0, ptr %period.i.i, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %unused.i.i) #8
  %call.i.i.i = call noalias ptr @fopen(ptr noundef nonnull @.str.1, ptr noundef nonnull @.str.4)
  %tobool.not.i.i.i = icmp eq ptr %call.i.i.i, null
  br i1 %tobool.not.i.i.i, label %read_numbers.exit.i.i, label %if.end.i.i.i

if.end.i.i.i:                                     ; preds = %cond.end.i
  %call1.i.i.i = call i32 (ptr, ptr, ...) @__isoc99_fscanf(ptr noundef nonnull %call.i.i.i, ptr noundef nonnull @.str.5, ptr noundef nonnull %quota.i.i, ptr noundef nonnull %unused.i.i) #8
  %call3.i.i.i = call i32 @fclose(ptr noundef nonnull %call.i.i.i)
  br label %read_numbers.exit.i.i

read_numbers.exit.i.i:                            ; preds = %if.end.i.i.i, %cond.end.i
  %call.i3.i.i = call noalias ptr @fopen(ptr noundef nonnull @.str.2, ptr noundef nonnull @.str.4)
  %tobool.not.i4.i.i = icmp eq ptr %call.i3.i.i, null
  br i1 %tobool.not.i4.i.i, label %read_numbers.exit8.i.i, label %if.end.i5.i.i

if.end.i5.i.i:                                    ; preds = %read_numbers.exit.i.i
  %call1.i6.i.i = call i32 (ptr, ptr, ...) @__isoc99_fscanf(ptr noundef nonnull %call.i3.i.i, ptr noundef nonnull @.str.5, ptr noundef nonnull %period.i.i, ptr noundef nonnull %unused.i.i) #8
  %call3.i7.i.i = call i32 @fclose(ptr noundef nonnull %call.i3.i.i)
  br label %read_numbers.exit8.i.i

read_numbers.exit8.i.i:                           ; preds = %if.end.i5.i.i, %read_numbers.exit.i.i
  %call.i9.i.i = call noalias ptr @fopen(ptr noundef nonnull @.str.3, ptr noundef nonnull @.str.4)
  %tobool.not.i10.i.i = icmp eq ptr %call.i9.i.i, null
  br i1 %tobool.not.i10.i.i, label %read_numbers.exit14.i.i, label %if.end.i11.i.i

if.end.i11.i.i:                                   ; preds = %read_numbers.exit8.i.i
  %call1.i12.i.i = call i32 (ptr, ptr, ...) @__isoc99_fscanf(ptr noundef nonnull %call.i9.i.i, ptr noundef nonnull @.str.5, ptr noundef nonnull %quota.i.i, ptr noundef nonnull %period.i.i) #8
  %call3.i13.i.i = call i32 @fclose(ptr noundef nonnull %call.i9.i.i)
  br label %read_numbers.exit14.i.i

read_numbers.exit14.i.i:                          ; preds = %if.end.i11.i.i, %read_numbers.exit8.i.i
  %1 = load i64, ptr %quota.i.i, align 8
  %cmp.i.i = icmp sgt i64 %1, 0
  %2 = load i64, ptr %period.i.i, align 8
  %cmp1.i.i = icmp sgt i64 %2, 0
  %or.cond.i.i = select i1 %cmp.i.i, i1 %cmp1.i.i, i1 false
  br i1 %or.cond.i.i, label %cond.true.i.i, label %cpu_quota.exit.i

cond.true.i.i:                                    ; preds = %read_numbers.exit14.i.i
  %sub.i.i = add nsw i64 %1, -1
  %div.i.i = udiv i64 %sub.i.i, %2
  %add.i.i = add nuw nsw i64 %div.i.i, 1
  br label %cpu_quota.exit.i

cpu_quota.exit.i:                                 ; preds = %cond.true.i.i, %read_numbers.exit14.i.i
  %cond.i.i = phi i64 [ %add.i.i, %cond.true.i.i ], [ 256, %read_numbers.exit14.i.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %unused.i.i) #8
  call void @llvm.lifetime.end.p0(ptr nonnull %period.i.i) #8
  call void @llvm.lifetime.end.p0(ptr nonnull %quota.i.i) #8
  %cond12.i = call i64 @llvm.smin.i64(i64 %cond.i, i64 %cond.i.i)
  %conv13.i = trunc nsw i64 %cond12.i to i32
  call void @llvm.lifetime.end.p0(ptr nonnull %mask.i) #8
  br label %default_threads.exit

default_threads.exit:                             ; preds = %land.lhs.true.i, %cpu_quota.exit.i
  %retval.0.i = phi i32 [ %conv13.i, %cpu_quota.exit.i ], [ %conv.i.i, %land.lhs.true.i ]
  store i32 %retval.0.i, ptr @hlox_default_threads, align 4
  %call2 = call i32 @hlox_set_threads(i32 noundef 0) #8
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

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn
declare i64 @strtol(ptr noundef readonly, ptr noundef captures(none), i32 noundef) local_unnamed_addr #5

; Function Attrs: nofree nounwind
declare noalias noundef ptr @fopen(ptr noundef readonly captures(none), ptr noundef readonly captures(none)) local_unnamed_addr #6

declare i32 @__isoc99_fscanf(ptr noundef, ptr noundef, ...) local_unnamed_addr #1

; Function Attrs: nofree nounwind
declare noundef i32 @fclose(ptr noundef captures(none)) local_unnamed_addr #6

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #7

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nofree nounwind memory(read) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nofree nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
