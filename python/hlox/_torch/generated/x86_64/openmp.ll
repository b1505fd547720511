; Made by `make native` from openmp.c. Do not edit. 0b546823e9b21b67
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
  %cmp950 = icmp sgt i64 %count, 0
  br i1 %cmp950, label %for.body, label %cleanup

for.body:                                         ; preds = %for.cond.preheader, %for.body
  %index.051 = phi i64 [ %inc, %for.body ], [ 0, %for.cond.preheader ]
  tail call void %task(ptr noundef %context, i64 noundef %index.051, i64 noundef 0) #5
  %inc = add nuw nsw i64 %index.051, 1
  %exitcond52.not = icmp eq i64 %inc, %count
  br i1 %exitcond52.not, label %cleanup, label %for.body, !llvm.loop !3

if.end11:                                         ; preds = %entry
  %0 = tail call ptr @llvm.stacksave.p0()
  %vla = alloca %struct.Share, i64 %workers.1, align 128
  br label %for.body16

for.cond.cleanup15:                               ; preds = %cond.end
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

for.body16:                                       ; preds = %if.end11, %cond.end
  %worker.049 = phi i64 [ 0, %if.end11 ], [ %add, %cond.end ]
  %arrayidx = getelementptr inbounds nuw %struct.Share, ptr %vla, i64 %worker.049
  %tobool.not = icmp eq i64 %worker.049, 0
  br i1 %tobool.not, label %cond.end, label %cond.true

cond.true:                                        ; preds = %for.body16
  %mul = mul nsw i64 %worker.049, %count
  %div = sdiv i64 %mul, %workers.1
  br label %cond.end

cond.end:                                         ; preds = %for.body16, %cond.true
  %cond = phi i64 [ %div, %cond.true ], [ 1, %for.body16 ]
  store i64 %cond, ptr %arrayidx, align 128
  %add = add nuw nsw i64 %worker.049, 1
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
  %tmp.i3.i48 = alloca i32, align 4
  %tmp2.i.i49 = alloca i32, align 4
  %tmp.i.i50 = alloca i32, align 4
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
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %if.end, %if.then.i
  %tobool = icmp ne i32 %call, 0
  br i1 %tobool, label %if.end4, label %if.then3

if.then3:                                         ; preds = %hlox_set_float_mode.exit
  %3 = load ptr, ptr %data, align 8
  %context = getelementptr inbounds nuw i8, ptr %data, i64 8
  %4 = load ptr, ptr %context, align 8
  call void %3(ptr noundef %4, i64 noundef 0, i64 noundef 0) #5
  br label %if.end4

if.end4:                                          ; preds = %if.then3, %hlox_set_float_mode.exit
  %5 = load i64, ptr %workers, align 8
  %cmp661 = icmp sgt i64 %5, 0
  br i1 %cmp661, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %if.end4
  %shares = getelementptr inbounds nuw i8, ptr %data, i64 32
  %context20 = getelementptr inbounds nuw i8, ptr %data, i64 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %cond.end, %if.end4
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i50)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i50)
  %stmxcsr.i.i51 = load i32, ptr %tmp.i.i50, align 4
  %and.i.i52 = and i32 %stmxcsr.i.i51, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i50)
  %cmp.not.i54 = icmp eq i32 %and.i.i, %and.i.i52
  br i1 %cmp.not.i54, label %cleanup, label %if.then.i55

if.then.i55:                                      ; preds = %for.cond.cleanup
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i48)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i49)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i48)
  %stmxcsr.i4.i56 = load i32, ptr %tmp.i3.i48, align 4
  %and.i5.i57 = and i32 %stmxcsr.i4.i56, 63
  %conv1.i.i58 = or disjoint i32 %and.i5.i57, %and.i.i
  store i32 %conv1.i.i58, ptr %tmp2.i.i49, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i49)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i48)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i49)
  br label %cleanup

for.body:                                         ; preds = %for.body.lr.ph, %cond.end
  %6 = phi i64 [ %5, %for.body.lr.ph ], [ %16, %cond.end ]
  %away.062 = phi i64 [ 0, %for.body.lr.ph ], [ %add24, %cond.end ]
  %7 = load ptr, ptr %shares, align 8
  %add = add nsw i64 %away.062, %conv
  %rem = srem i64 %add, %6
  %arrayidx = getelementptr inbounds %struct.Share, ptr %7, i64 %rem
  %end = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %8 = load atomic i64, ptr %arrayidx monotonic, align 128
  %9 = load i64, ptr %end, align 8
  %cmp1060 = icmp slt i64 %8, %9
  br i1 %cmp1060, label %land.rhs, label %for.cond.cleanup17

land.rhs:                                         ; preds = %for.body, %for.body18
  %10 = atomicrmw add ptr %arrayidx, i64 1 seq_cst, align 128
  %11 = load i64, ptr %end, align 8
  %cmp15 = icmp slt i64 %10, %11
  br i1 %cmp15, label %for.body18, label %for.cond.cleanup17

for.cond.cleanup17:                               ; preds = %land.rhs, %for.body18, %for.body
  %tobool22 = icmp ne i64 %away.062, 0
  %or.cond = and i1 %tobool, %tobool22
  br i1 %or.cond, label %cond.true, label %cond.end

for.body18:                                       ; preds = %land.rhs
  %12 = load ptr, ptr %data, align 8
  %13 = load ptr, ptr %context20, align 8
  call void %12(ptr noundef %13, i64 noundef %10, i64 noundef %conv) #5
  %14 = load atomic i64, ptr %arrayidx monotonic, align 128
  %15 = load i64, ptr %end, align 8
  %cmp10 = icmp slt i64 %14, %15
  br i1 %cmp10, label %land.rhs, label %for.cond.cleanup17, !llvm.loop !7

cond.true:                                        ; preds = %for.cond.cleanup17
  %add23 = add nsw i64 %away.062, 1
  %div = sdiv i64 %add23, 2
  br label %cond.end

cond.end:                                         ; preds = %for.cond.cleanup17, %cond.true
  %cond = phi i64 [ %div, %cond.true ], [ 1, %for.cond.cleanup17 ]
  %add24 = add nsw i64 %cond, %away.062
  %16 = load i64, ptr %workers, align 8
  %cmp6 = icmp slt i64 %add24, %16
  br i1 %cmp6, label %for.body, label %for.cond.cleanup, !llvm.loop !8

cleanup:                                          ; preds = %if.then.i55, %for.cond.cleanup, %entry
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
