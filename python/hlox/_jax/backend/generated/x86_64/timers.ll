; Made by `make native` from timers.c. Do not edit. 8e19b8d784b57613
; ModuleID = 'python/hlox/_jax/backend/timers.c'
source_filename = "python/hlox/_jax/backend/timers.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.timespec = type { i64, i64 }

@events = internal global i64 0, align 8
@latest = internal global ptr null, align 8

; Function Attrs: nounwind uwtable
define i32 @hlox_add_to_totals(ptr noundef readonly captures(none) %entry1, ptr noundef %buffers, ptr noundef %workspace, ptr noundef %context) local_unnamed_addr #0 {
entry:
  %now.i21 = alloca %struct.timespec, align 8
  %now.i = alloca %struct.timespec, align 8
  %kernel_count = getelementptr inbounds nuw i8, ptr %entry1, i64 64
  %0 = load i64, ptr %kernel_count, align 8
  %mul = shl i64 %0, 1
  %tobool.not = icmp eq i64 %0, 0
  br i1 %tobool.not, label %if.end, label %if.then

if.then:                                          ; preds = %entry
  %mul2 = shl i64 %0, 4
  tail call void @llvm.memset.p0.i64(ptr align 8 %workspace, i8 0, i64 %mul2, i1 false)
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #8
  %call.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i) #8
  %1 = load i64, ptr %now.i, align 8
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %2 = load i64, ptr %tv_nsec.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #8
  %atomic-load = load atomic ptr, ptr %entry1 seq_cst, align 8
  %call3 = call i32 %atomic-load(ptr noundef %buffers, ptr noundef %workspace, ptr noundef %context) #8
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i21) #8
  %call.i22 = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i21) #8
  %3 = load i64, ptr %now.i21, align 8
  %tv_nsec.i24 = getelementptr inbounds nuw i8, ptr %now.i21, i64 8
  %4 = load i64, ptr %tv_nsec.i24, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i21) #8
  %reass.add = sub i64 %3, %1
  %reass.mul = mul i64 %reass.add, 1000000000
  %add.i25 = sub i64 %4, %2
  %sub = add i64 %add.i25, %reass.mul
  %totals = getelementptr inbounds nuw i8, ptr %entry1, i64 72
  %5 = load ptr, ptr %totals, align 8
  %6 = atomicrmw add ptr %5, i64 %sub seq_cst, align 8
  %7 = load ptr, ptr %totals, align 8
  %arrayidx6 = getelementptr inbounds nuw i8, ptr %7, i64 8
  %8 = atomicrmw add ptr %arrayidx6, i64 1 seq_cst, align 8
  %cmp26 = icmp sgt i64 %0, 0
  br i1 %cmp26, label %for.body.preheader, label %for.cond.cleanup

for.body.preheader:                               ; preds = %if.end
  %smax = call i64 @llvm.smax.i64(i64 %mul, i64 1)
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %if.end
  ret i32 %call3

for.body:                                         ; preds = %for.body.preheader, %for.body
  %i.027 = phi i64 [ %inc, %for.body ], [ 0, %for.body.preheader ]
  %arrayidx7 = getelementptr inbounds nuw i64, ptr %workspace, i64 %i.027
  %9 = load i64, ptr %arrayidx7, align 8
  %10 = load ptr, ptr %totals, align 8
  %11 = getelementptr inbounds nuw i64, ptr %10, i64 %i.027
  %arrayidx9 = getelementptr inbounds nuw i8, ptr %11, i64 16
  %12 = atomicrmw add ptr %arrayidx9, i64 %9 seq_cst, align 8
  %inc = add nuw nsw i64 %i.027, 1
  %exitcond.not = icmp eq i64 %inc, %smax
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !3
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define i32 @hlox_add_to_trace(ptr noundef %entry1, ptr noundef %buffers, ptr noundef %workspace, ptr noundef %context) local_unnamed_addr #0 {
entry:
  %now.i39 = alloca %struct.timespec, align 8
  %now.i = alloca %struct.timespec, align 8
  %kernel_count = getelementptr inbounds nuw i8, ptr %entry1, i64 64
  %0 = load i64, ptr %kernel_count, align 8
  %mul2 = shl i64 %0, 4
  %tobool.not = icmp eq i64 %mul2, 0
  br i1 %tobool.not, label %if.end, label %if.then

if.then:                                          ; preds = %entry
  tail call void @llvm.memset.p0.i64(ptr align 1 %workspace, i8 0, i64 %mul2, i1 false)
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #8
  %call.i = call i32 @clock_gettime(i32 noundef 0, ptr noundef nonnull %now.i) #8
  %1 = load i64, ptr %now.i, align 8
  %mul.i = mul nsw i64 %1, 1000000000
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %2 = load i64, ptr %tv_nsec.i, align 8
  %add.i = add nsw i64 %mul.i, %2
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #8
  %atomic-load = load atomic ptr, ptr %entry1 seq_cst, align 8
  %call3 = call i32 %atomic-load(ptr noundef %buffers, ptr noundef %workspace, ptr noundef %context) #8
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i39) #8
  %call.i40 = call i32 @clock_gettime(i32 noundef 0, ptr noundef nonnull %now.i39) #8
  %3 = load i64, ptr %now.i39, align 8
  %mul.i41 = mul nsw i64 %3, 1000000000
  %tv_nsec.i42 = getelementptr inbounds nuw i8, ptr %now.i39, i64 8
  %4 = load i64, ptr %tv_nsec.i42, align 8
  %add.i43 = add nsw i64 %mul.i41, %4
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i39) #8
  %5 = load i64, ptr %kernel_count, align 8
  %add = add nsw i64 %5, 1
  %6 = atomicrmw add ptr @events, i64 %add seq_cst, align 8
  %7 = add i64 %6, %add
  %cmp = icmp sgt i64 %7, 1000000
  br i1 %cmp, label %cleanup, label %cond.end

cond.end:                                         ; preds = %if.end
  %add7 = add i64 %mul2, 40
  %call8 = call noalias ptr @malloc(i64 noundef %add7) #9
  %tobool9.not = icmp eq ptr %call8, null
  br i1 %tobool9.not, label %cleanup, label %if.end11

if.end11:                                         ; preds = %cond.end
  %atomic-load12 = load atomic ptr, ptr @latest seq_cst, align 8
  %call14 = call i64 (i64, ...) @syscall(i64 noundef 186) #8
  store ptr %atomic-load12, ptr %call8, align 8
  %.compoundliteral.sroa.2.0..sroa_idx = getelementptr inbounds nuw i8, ptr %call8, i64 8
  store ptr %entry1, ptr %.compoundliteral.sroa.2.0..sroa_idx, align 8
  %.compoundliteral.sroa.3.0..sroa_idx = getelementptr inbounds nuw i8, ptr %call8, i64 16
  store i64 %call14, ptr %.compoundliteral.sroa.3.0..sroa_idx, align 8
  %.compoundliteral.sroa.4.0..sroa_idx = getelementptr inbounds nuw i8, ptr %call8, i64 24
  store i64 %add.i, ptr %.compoundliteral.sroa.4.0..sroa_idx, align 8
  %.compoundliteral.sroa.5.0..sroa_idx = getelementptr inbounds nuw i8, ptr %call8, i64 32
  store i64 %add.i43, ptr %.compoundliteral.sroa.5.0..sroa_idx, align 8
  %8 = ptrtoint ptr %atomic-load12 to i64
  br i1 %tobool.not, label %if.end19, label %if.then18

if.then18:                                        ; preds = %if.end11
  %counters = getelementptr inbounds nuw i8, ptr %call8, i64 40
  call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 8 %counters, ptr align 1 %workspace, i64 %mul2, i1 false)
  br label %if.end19

if.end19:                                         ; preds = %if.then18, %if.end11
  %9 = ptrtoint ptr %call8 to i64
  %10 = cmpxchg weak ptr @latest, i64 %8, i64 %9 seq_cst seq_cst, align 8
  %11 = extractvalue { i64, i1 } %10, 1
  br i1 %11, label %cleanup, label %cmpxchg.store_expected

cmpxchg.store_expected:                           ; preds = %if.end19, %cmpxchg.store_expected
  %12 = phi { i64, i1 } [ %14, %cmpxchg.store_expected ], [ %10, %if.end19 ]
  %13 = extractvalue { i64, i1 } %12, 0
  store i64 %13, ptr %call8, align 8
  %14 = cmpxchg weak ptr @latest, i64 %13, i64 %9 seq_cst seq_cst, align 8
  %15 = extractvalue { i64, i1 } %14, 1
  br i1 %15, label %cleanup, label %cmpxchg.store_expected, !llvm.loop !6

cleanup:                                          ; preds = %cmpxchg.store_expected, %if.end19, %if.end, %cond.end
  ret i32 %call3
}

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #3

; Function Attrs: nounwind
declare i64 @syscall(i64 noundef, ...) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #5

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define ptr @hlox_take_calls() local_unnamed_addr #6 {
entry:
  store atomic i64 0, ptr @events seq_cst, align 8
  %0 = atomicrmw xchg ptr @latest, i64 0 seq_cst, align 8
  %1 = inttoptr i64 %0 to ptr
  ret ptr %1
}

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #4

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #7

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #6 = { mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nounwind }
attributes #9 = { nounwind allocsize(0) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
