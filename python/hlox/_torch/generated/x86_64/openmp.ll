; Made by `make native` from openmp.c. Do not edit. 7ff6e53e0f9b6349
; ModuleID = 'python/hlox/_torch/openmp.c'
source_filename = "python/hlox/_torch/openmp.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Job = type { ptr, ptr, i64, i64, ptr }
%struct.Share = type { i64, i64, [112 x i8] }

; Function Attrs: nounwind uwtable
define void @hlox_openmp_parallel(ptr noundef %task, ptr noundef %context, i64 noundef %count, i64 noundef %threads) local_unnamed_addr #0 {
entry:
  %tmp.i = alloca i32, align 4
  %job = alloca %struct.Job, align 8
  %call = tail call i32 @omp_get_max_threads() #5
  %conv = sext i32 %call to i64
  %spec.select = tail call i64 @llvm.smin.i64(i64 %threads, i64 %conv)
  %workers.1 = tail call i64 @llvm.smin.i64(i64 %count, i64 %spec.select)
  %cmp6 = icmp slt i64 %workers.1, 2
  br i1 %cmp6, label %for.cond.preheader, label %if.end11

for.cond.preheader:                               ; preds = %entry
  %cmp949 = icmp sgt i64 %count, 0
  br i1 %cmp949, label %for.body, label %cleanup

for.body:                                         ; preds = %for.cond.preheader, %for.body
  %index.050 = phi i64 [ %inc, %for.body ], [ 0, %for.cond.preheader ]
  tail call void %task(ptr noundef %context, i64 noundef %index.050, i64 noundef 0) #5
  %inc = add nuw nsw i64 %index.050, 1
  %exitcond51.not = icmp eq i64 %inc, %count
  br i1 %exitcond51.not, label %cleanup, label %for.body, !llvm.loop !3

if.end11:                                         ; preds = %entry
  %0 = tail call ptr @llvm.stacksave.p0()
  %vla = alloca %struct.Share, i64 %workers.1, align 128
  br label %for.body16

for.cond.cleanup15:                               ; preds = %for.body16
  call void @llvm.lifetime.start.p0(ptr nonnull %job) #5
  store ptr %task, ptr %job, align 8
  %context24 = getelementptr inbounds nuw i8, ptr %job, i64 8
  store ptr %context, ptr %context24, align 8
  %float_mode = getelementptr inbounds nuw i8, ptr %job, i64 16
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i)
  %stmxcsr.i = load i32, ptr %tmp.i, align 4
  %and.i = and i32 %stmxcsr.i, -64
  %conv.i = zext i32 %and.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i)
  store i64 %conv.i, ptr %float_mode, align 8
  %workers26 = getelementptr inbounds nuw i8, ptr %job, i64 24
  store i64 %workers.1, ptr %workers26, align 8
  %shares = getelementptr inbounds nuw i8, ptr %job, i64 32
  store ptr %vla, ptr %shares, align 8
  call void @GOMP_parallel(ptr noundef nonnull @work, ptr noundef nonnull %job, i32 noundef 0, i32 noundef 0) #5
  call void @llvm.lifetime.end.p0(ptr nonnull %job) #5
  call void @llvm.stackrestore.p0(ptr %0)
  br label %cleanup

for.body16:                                       ; preds = %if.end11, %for.body16
  %worker.048 = phi i64 [ 0, %if.end11 ], [ %add, %for.body16 ]
  %arrayidx = getelementptr inbounds nuw %struct.Share, ptr %vla, i64 %worker.048
  %mul = mul nsw i64 %worker.048, %count
  %div = sdiv i64 %mul, %workers.1
  store i64 %div, ptr %arrayidx, align 128
  %add = add nuw nsw i64 %worker.048, 1
  %mul17 = mul nsw i64 %add, %count
  %div18 = sdiv i64 %mul17, %workers.1
  %end = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  store i64 %div18, ptr %end, align 8
  %exitcond.not = icmp eq i64 %add, %workers.1
  br i1 %exitcond.not, label %for.cond.cleanup15, label %for.body16, !llvm.loop !6

cleanup:                                          ; preds = %for.body, %for.cond.preheader, %for.cond.cleanup15
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

declare i32 @omp_get_max_threads() local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare ptr @llvm.stacksave.p0() #3

declare void @GOMP_parallel(ptr noundef, ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #2

; Function Attrs: nounwind uwtable
define internal void @work(ptr noundef readonly captures(none) %data) #0 {
entry:
  %tmp.i3.i34 = alloca i32, align 4
  %tmp2.i.i35 = alloca i32, align 4
  %tmp.i.i36 = alloca i32, align 4
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %call = tail call i32 @omp_get_thread_num() #5
  %conv = sext i32 %call to i64
  %workers = getelementptr inbounds nuw i8, ptr %data, i64 24
  %0 = load i64, ptr %workers, align 8
  %cmp.not = icmp sgt i64 %0, %conv
  br i1 %cmp.not, label %if.end, label %cleanup

if.end:                                           ; preds = %entry
  %float_mode = getelementptr inbounds nuw i8, ptr %data, i64 16
  %1 = load i64, ptr %float_mode, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  %conv.i.i = zext i32 %and.i.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i64 %1, %conv.i.i
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i

if.then.i:                                        ; preds = %if.end
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i)
  %stmxcsr.i4.i = load i32, ptr %tmp.i3.i, align 4
  %and.i5.i = and i32 %stmxcsr.i4.i, 63
  %2 = trunc i64 %1 to i32
  %conv1.i.i = or i32 %and.i5.i, %2
  store i32 %conv1.i.i, ptr %tmp2.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i)
  %.pre = load i64, ptr %workers, align 8
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %if.end, %if.then.i
  %3 = phi i64 [ %0, %if.end ], [ %.pre, %if.then.i ]
  %cmp447 = icmp sgt i64 %3, 0
  br i1 %cmp447, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %hlox_set_float_mode.exit
  %shares = getelementptr inbounds nuw i8, ptr %data, i64 32
  %context = getelementptr inbounds nuw i8, ptr %data, i64 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.cond.cleanup15, %hlox_set_float_mode.exit
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i36)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i36)
  %stmxcsr.i.i37 = load i32, ptr %tmp.i.i36, align 4
  %and.i.i38 = and i32 %stmxcsr.i.i37, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i36)
  %cmp.not.i40 = icmp eq i32 %and.i.i, %and.i.i38
  br i1 %cmp.not.i40, label %cleanup, label %if.then.i41

if.then.i41:                                      ; preds = %for.cond.cleanup
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i34)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i35)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i34)
  %stmxcsr.i4.i42 = load i32, ptr %tmp.i3.i34, align 4
  %and.i5.i43 = and i32 %stmxcsr.i4.i42, 63
  %conv1.i.i44 = or disjoint i32 %and.i5.i43, %and.i.i
  store i32 %conv1.i.i44, ptr %tmp2.i.i35, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i35)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i34)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i35)
  br label %cleanup

for.body:                                         ; preds = %for.body.lr.ph, %for.cond.cleanup15
  %4 = phi i64 [ %3, %for.body.lr.ph ], [ %10, %for.cond.cleanup15 ]
  %turn.048 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.cond.cleanup15 ]
  %5 = load ptr, ptr %shares, align 8
  %add = add nsw i64 %turn.048, %conv
  %rem = srem i64 %add, %4
  %arrayidx = getelementptr inbounds %struct.Share, ptr %5, i64 %rem
  %end = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %6 = load atomic i64, ptr %arrayidx monotonic, align 128
  %7 = load i64, ptr %end, align 8
  %cmp846 = icmp slt i64 %6, %7
  br i1 %cmp846, label %land.rhs, label %for.cond.cleanup15

land.rhs:                                         ; preds = %for.body, %for.body16
  %8 = atomicrmw add ptr %arrayidx, i64 1 seq_cst, align 128
  %9 = load i64, ptr %end, align 8
  %cmp13 = icmp slt i64 %8, %9
  br i1 %cmp13, label %for.body16, label %for.cond.cleanup15.loopexit

for.cond.cleanup15.loopexit:                      ; preds = %for.body16, %land.rhs
  %.pre49 = load i64, ptr %workers, align 8
  br label %for.cond.cleanup15

for.cond.cleanup15:                               ; preds = %for.cond.cleanup15.loopexit, %for.body
  %10 = phi i64 [ %.pre49, %for.cond.cleanup15.loopexit ], [ %4, %for.body ]
  %inc = add nuw nsw i64 %turn.048, 1
  %cmp4 = icmp slt i64 %inc, %10
  br i1 %cmp4, label %for.body, label %for.cond.cleanup, !llvm.loop !7

for.body16:                                       ; preds = %land.rhs
  %11 = load ptr, ptr %data, align 8
  %12 = load ptr, ptr %context, align 8
  call void %11(ptr noundef %12, i64 noundef %8, i64 noundef %conv) #5
  %13 = load atomic i64, ptr %arrayidx monotonic, align 128
  %14 = load i64, ptr %end, align 8
  %cmp8 = icmp slt i64 %13, %14
  br i1 %cmp8, label %land.rhs, label %for.cond.cleanup15.loopexit, !llvm.loop !8

cleanup:                                          ; preds = %if.then.i41, %for.cond.cleanup, %entry
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) #3

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #4

declare i32 @omp_get_thread_num() local_unnamed_addr #2

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #5

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #6

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #4 = { nounwind memory(argmem: write) }
attributes #5 = { nounwind }
attributes #6 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
!7 = distinct !{!7, !4, !5}
!8 = distinct !{!8, !4, !5}
