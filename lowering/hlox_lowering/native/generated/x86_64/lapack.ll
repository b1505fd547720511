; Made by `make native` from lapack.c. Do not edit. 2eb396ae5aa55708
; ModuleID = 'lowering/hlox_lowering/native/lapack.c'
source_filename = "lowering/hlox_lowering/native/lapack.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%union.pthread_mutex_t = type { %struct.__pthread_mutex_s }
%struct.__pthread_mutex_s = type { i32, i32, i32, i32, i32, i16, i16, %struct.__pthread_internal_list }
%struct.__pthread_internal_list = type { ptr, ptr }
%struct.Job = type { ptr, ptr, i64 }
%struct.Argument = type { i64, i64, i64, i64 }

@get_threads = internal unnamed_addr global ptr null, align 8
@set_threads = internal unnamed_addr global ptr null, align 8
@lock = internal global %union.pthread_mutex_t zeroinitializer, align 8
@running = internal unnamed_addr global i32 0, align 4
@usual_threads = internal unnamed_addr global i32 0, align 4

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define noundef nonnull ptr @hlox_lapack_limit_by(ptr noundef %get, ptr noundef %set) local_unnamed_addr #0 {
entry:
  store ptr %get, ptr @get_threads, align 8
  store ptr %set, ptr @set_threads, align 8
  ret ptr @forget_other_threads
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal void @forget_other_threads() #0 {
entry:
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) @lock, i8 0, i64 40, i1 false)
  store i32 0, ptr @running, align 4
  ret void
}

; Function Attrs: nounwind uwtable
define noundef i32 @hlox_call_lapack(ptr noundef readnone captures(none) %0, ptr noundef %site, ptr noundef %buffers, i64 noundef %threads) local_unnamed_addr #1 {
entry:
  %job = alloca %struct.Job, align 8
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %1 = load ptr, ptr %data, align 8
  %workers1 = getelementptr inbounds nuw i8, ptr %1, i64 16
  %2 = load i64, ptr %workers1, align 8
  %threads. = tail call i64 @llvm.smin.i64(i64 %threads, i64 %2)
  %mul = shl nsw i64 %threads., 3
  %3 = load i64, ptr %1, align 8
  %parts.0 = tail call i64 @llvm.smin.i64(i64 %mul, i64 %3)
  call void @llvm.lifetime.start.p0(ptr nonnull %job) #7
  store ptr %site, ptr %job, align 8
  %results = getelementptr inbounds nuw i8, ptr %job, i64 8
  %operands = getelementptr inbounds nuw i8, ptr %site, i64 32
  %4 = load i64, ptr %operands, align 8
  %add.ptr = getelementptr inbounds ptr, ptr %buffers, i64 %4
  store ptr %add.ptr, ptr %results, align 8
  %parts6 = getelementptr inbounds nuw i8, ptr %job, i64 16
  store i64 %parts.0, ptr %parts6, align 8
  %cmp8 = icmp sgt i64 %2, 1
  br i1 %cmp8, label %lor.end, label %lor.rhs

lor.rhs:                                          ; preds = %entry
  %matrix_bytes = getelementptr inbounds nuw i8, ptr %1, i64 8
  %5 = load i64, ptr %matrix_bytes, align 8
  %cmp9 = icmp slt i64 %5, 2097153
  %6 = select i1 %cmp9, i64 1, i64 %threads
  br label %lor.end

lor.end:                                          ; preds = %lor.rhs, %entry
  %cond14 = phi i64 [ 1, %entry ], [ %6, %lor.rhs ]
  %7 = load ptr, ptr @set_threads, align 8
  %tobool.not = icmp eq ptr %7, null
  br i1 %tobool.not, label %if.end15, label %if.then10

if.then10:                                        ; preds = %lor.end
  %call.i = tail call i32 @pthread_mutex_lock(ptr noundef nonnull @lock) #7
  %8 = load i32, ptr @running, align 4
  %inc.i = add nsw i32 %8, 1
  store i32 %inc.i, ptr @running, align 4
  %tobool.not.i = icmp eq i32 %8, 0
  br i1 %tobool.not.i, label %if.then.i, label %if.end.i

if.then.i:                                        ; preds = %if.then10
  %9 = load ptr, ptr @get_threads, align 8
  %call1.i = tail call i32 %9() #7
  store i32 %call1.i, ptr @usual_threads, align 4
  br label %if.end.i

if.end.i:                                         ; preds = %if.then.i, %if.then10
  %10 = load ptr, ptr @get_threads, align 8
  %call2.i = tail call i32 %10() #7
  %conv.i = sext i32 %call2.i to i64
  %cmp.i = icmp slt i64 %cond14, %conv.i
  br i1 %cmp.i, label %if.then4.i, label %enter.exit

if.then4.i:                                       ; preds = %if.end.i
  %11 = load ptr, ptr @set_threads, align 8
  %conv5.i = trunc i64 %cond14 to i32
  tail call void %11(i32 noundef %conv5.i) #7
  br label %enter.exit

enter.exit:                                       ; preds = %if.end.i, %if.then4.i
  %call7.i = tail call i32 @pthread_mutex_unlock(ptr noundef nonnull @lock) #7
  br label %if.end15

if.end15:                                         ; preds = %enter.exit, %lor.end
  call void @hlox_parallel(ptr noundef nonnull @run_part, ptr noundef nonnull %job, i64 noundef %parts.0, i64 noundef %threads.) #7
  %12 = load ptr, ptr @set_threads, align 8
  %tobool16.not = icmp eq ptr %12, null
  br i1 %tobool16.not, label %if.end18, label %if.then17

if.then17:                                        ; preds = %if.end15
  %call.i32 = call i32 @pthread_mutex_lock(ptr noundef nonnull @lock) #7
  %13 = load i32, ptr @running, align 4
  %dec.i = add nsw i32 %13, -1
  store i32 %dec.i, ptr @running, align 4
  %tobool.not.i33 = icmp eq i32 %dec.i, 0
  br i1 %tobool.not.i33, label %land.lhs.true.i, label %leave.exit

land.lhs.true.i:                                  ; preds = %if.then17
  %14 = load ptr, ptr @get_threads, align 8
  %call1.i36 = call i32 %14() #7
  %15 = load i32, ptr @usual_threads, align 4
  %cmp.not.i = icmp eq i32 %call1.i36, %15
  br i1 %cmp.not.i, label %leave.exit, label %if.then.i37

if.then.i37:                                      ; preds = %land.lhs.true.i
  %16 = load ptr, ptr @set_threads, align 8
  call void %16(i32 noundef %15) #7
  br label %leave.exit

leave.exit:                                       ; preds = %if.then17, %land.lhs.true.i, %if.then.i37
  %call2.i35 = call i32 @pthread_mutex_unlock(ptr noundef nonnull @lock) #7
  br label %if.end18

if.end18:                                         ; preds = %leave.exit, %if.end15
  call void @llvm.lifetime.end.p0(ptr nonnull %job) #7
  ret i32 0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

declare void @hlox_parallel(ptr noundef, ptr noundef, i64 noundef, i64 noundef) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define internal void @run_part(ptr noundef readonly captures(none) %context, i64 noundef %part, i64 noundef %worker) #1 {
entry:
  %a = alloca [18 x ptr], align 16
  %0 = load ptr, ptr %context, align 8
  %data = getelementptr inbounds nuw i8, ptr %0, i64 16
  %1 = load ptr, ptr %data, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %a) #7
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body
  %2 = load i64, ptr %1, align 8
  %add = add nsw i64 %part, 1
  %mul = mul nsw i64 %2, %add
  %parts = getelementptr inbounds nuw i8, ptr %context, i64 16
  %3 = load i64, ptr %parts, align 8
  %div = sdiv i64 %mul, %3
  %mul2 = mul nsw i64 %2, %part
  %div4 = sdiv i64 %mul2, %3
  %cmp674 = icmp slt i64 %div4, %div
  br i1 %cmp674, label %for.cond10.preheader.lr.ph, label %for.cond.cleanup7

for.cond10.preheader.lr.ph:                       ; preds = %for.cond.cleanup
  %count = getelementptr inbounds nuw i8, ptr %1, i64 24
  %arguments = getelementptr inbounds nuw i8, ptr %1, i64 32
  %results = getelementptr inbounds nuw i8, ptr %context, i64 8
  %arrayidx31 = getelementptr inbounds nuw i8, ptr %a, i64 8
  %arrayidx32 = getelementptr inbounds nuw i8, ptr %a, i64 16
  %arrayidx33 = getelementptr inbounds nuw i8, ptr %a, i64 24
  %arrayidx34 = getelementptr inbounds nuw i8, ptr %a, i64 32
  %arrayidx35 = getelementptr inbounds nuw i8, ptr %a, i64 40
  %arrayidx36 = getelementptr inbounds nuw i8, ptr %a, i64 48
  %arrayidx37 = getelementptr inbounds nuw i8, ptr %a, i64 56
  %arrayidx38 = getelementptr inbounds nuw i8, ptr %a, i64 64
  %arrayidx39 = getelementptr inbounds nuw i8, ptr %a, i64 72
  %arrayidx40 = getelementptr inbounds nuw i8, ptr %a, i64 80
  %arrayidx41 = getelementptr inbounds nuw i8, ptr %a, i64 88
  %arrayidx42 = getelementptr inbounds nuw i8, ptr %a, i64 96
  %arrayidx43 = getelementptr inbounds nuw i8, ptr %a, i64 104
  %arrayidx44 = getelementptr inbounds nuw i8, ptr %a, i64 112
  %arrayidx45 = getelementptr inbounds nuw i8, ptr %a, i64 120
  %arrayidx46 = getelementptr inbounds nuw i8, ptr %a, i64 128
  %arrayidx47 = getelementptr inbounds nuw i8, ptr %a, i64 136
  br label %for.cond10.preheader

for.body:                                         ; preds = %entry, %for.body
  %indvars.iv = phi i64 [ 0, %entry ], [ %indvars.iv.next, %for.body ]
  %arrayidx = getelementptr inbounds nuw ptr, ptr %a, i64 %indvars.iv
  store ptr inttoptr (i64 1 to ptr), ptr %arrayidx, align 8
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, 18
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !3

for.cond10.preheader:                             ; preds = %for.cond10.preheader.lr.ph, %for.cond.cleanup13
  %matrix.075 = phi i64 [ %div4, %for.cond10.preheader.lr.ph ], [ %inc49, %for.cond.cleanup13 ]
  %4 = load i64, ptr %count, align 8
  %cmp1171 = icmp sgt i64 %4, 0
  br i1 %cmp1171, label %for.body14, label %for.cond.cleanup13

for.cond.cleanup7:                                ; preds = %for.cond.cleanup13, %for.cond.cleanup
  call void @llvm.lifetime.end.p0(ptr nonnull %a) #7
  ret void

for.cond.cleanup13:                               ; preds = %cond.end, %for.cond10.preheader
  %5 = load ptr, ptr %context, align 8
  %target = getelementptr inbounds nuw i8, ptr %5, i64 8
  %6 = load ptr, ptr %target, align 8
  %7 = load ptr, ptr %a, align 16
  %8 = load ptr, ptr %arrayidx31, align 8
  %9 = load ptr, ptr %arrayidx32, align 16
  %10 = load ptr, ptr %arrayidx33, align 8
  %11 = load ptr, ptr %arrayidx34, align 16
  %12 = load ptr, ptr %arrayidx35, align 8
  %13 = load ptr, ptr %arrayidx36, align 16
  %14 = load ptr, ptr %arrayidx37, align 8
  %15 = load ptr, ptr %arrayidx38, align 16
  %16 = load ptr, ptr %arrayidx39, align 8
  %17 = load ptr, ptr %arrayidx40, align 16
  %18 = load ptr, ptr %arrayidx41, align 8
  %19 = load ptr, ptr %arrayidx42, align 16
  %20 = load ptr, ptr %arrayidx43, align 8
  %21 = load ptr, ptr %arrayidx44, align 16
  %22 = load ptr, ptr %arrayidx45, align 8
  %23 = load ptr, ptr %arrayidx46, align 16
  %24 = load ptr, ptr %arrayidx47, align 8
  tail call void %6(ptr noundef %7, ptr noundef %8, ptr noundef %9, ptr noundef %10, ptr noundef %11, ptr noundef %12, ptr noundef %13, ptr noundef %14, ptr noundef %15, ptr noundef %16, ptr noundef %17, ptr noundef %18, ptr noundef %19, ptr noundef %20, ptr noundef %21, ptr noundef %22, ptr noundef %23, ptr noundef %24) #7
  %inc49 = add i64 %matrix.075, 1
  %exitcond81.not = icmp eq i64 %inc49, %div
  br i1 %exitcond81.not, label %for.cond.cleanup7, label %for.cond10.preheader, !llvm.loop !6

for.body14:                                       ; preds = %for.cond10.preheader, %cond.end
  %indvars.iv77 = phi i64 [ %indvars.iv.next78, %cond.end ], [ 0, %for.cond10.preheader ]
  %arrayidx16 = getelementptr inbounds nuw %struct.Argument, ptr %arguments, i64 %indvars.iv77
  %25 = load i64, ptr %arrayidx16, align 8
  %cmp17 = icmp eq i64 %25, -1
  br i1 %cmp17, label %cond.true, label %cond.false

cond.true:                                        ; preds = %for.body14
  %value = getelementptr inbounds nuw i8, ptr %arrayidx16, i64 24
  br label %cond.end

cond.false:                                       ; preds = %for.body14
  %26 = load ptr, ptr %results, align 8
  %arrayidx20 = getelementptr inbounds ptr, ptr %26, i64 %25
  %27 = load ptr, ptr %arrayidx20, align 8
  %per_matrix = getelementptr inbounds nuw i8, ptr %arrayidx16, i64 8
  %28 = load i64, ptr %per_matrix, align 8
  %mul21 = mul nsw i64 %28, %matrix.075
  %add.ptr = getelementptr inbounds i8, ptr %27, i64 %mul21
  %per_worker = getelementptr inbounds nuw i8, ptr %arrayidx16, i64 16
  %29 = load i64, ptr %per_worker, align 8
  %mul22 = mul nsw i64 %29, %worker
  %add.ptr23 = getelementptr inbounds i8, ptr %add.ptr, i64 %mul22
  br label %cond.end

cond.end:                                         ; preds = %cond.false, %cond.true
  %cond = phi ptr [ %value, %cond.true ], [ %add.ptr23, %cond.false ]
  %arrayidx25 = getelementptr inbounds nuw ptr, ptr %a, i64 %indvars.iv77
  store ptr %cond, ptr %arrayidx25, align 8
  %indvars.iv.next78 = add nuw nsw i64 %indvars.iv77, 1
  %exitcond80.not = icmp eq i64 %indvars.iv.next78, %4
  br i1 %exitcond80.not, label %for.cond.cleanup13, label %for.body14, !llvm.loop !7
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4

; Function Attrs: nounwind
declare i32 @pthread_mutex_lock(ptr noundef) local_unnamed_addr #5

; Function Attrs: nounwind
declare i32 @pthread_mutex_unlock(ptr noundef) local_unnamed_addr #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #6

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
!7 = distinct !{!7, !4, !5}
