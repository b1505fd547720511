; Made by `make native` from strands.c. Do not edit. 48fc1c27fc368b82
; ModuleID = 'python/hlox/_runtime/strands.c'
source_filename = "python/hlox/_runtime/strands.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Strands = type { ptr, i64, ptr, ptr, i64, i64, i64, i64, i32 }
%struct.timespec = type { i64, i64 }

; Function Attrs: nounwind uwtable
define i32 @hlox_poll_strand(ptr noundef captures(none) %all) local_unnamed_addr #0 {
entry:
  %call = tail call i64 @pthread_self() #7
  %caller = getelementptr inbounds nuw i8, ptr %all, i64 8
  %0 = load i64, ptr %caller, align 8
  %cmp.i.not = icmp eq i64 %call, %0
  br i1 %cmp.i.not, label %land.lhs.true, label %if.end

land.lhs.true:                                    ; preds = %entry
  %status = getelementptr inbounds nuw i8, ptr %all, i64 64
  %atomic-load = load atomic i32, ptr %status seq_cst, align 4
  %cmp = icmp eq i32 %atomic-load, 0
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %land.lhs.true
  %1 = load ptr, ptr %all, align 8
  %call2 = tail call i32 @hlox_poll(ptr noundef %1) #8
  store atomic i32 %call2, ptr %status seq_cst, align 8
  br label %if.end

if.end:                                           ; preds = %if.then, %land.lhs.true, %entry
  %status4 = getelementptr inbounds nuw i8, ptr %all, i64 64
  %atomic-load5 = load atomic i32, ptr %status4 seq_cst, align 4
  ret i32 %atomic-load5
}

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i64 @pthread_self() local_unnamed_addr #1

declare i32 @hlox_poll(ptr noundef) local_unnamed_addr #2

; Function Attrs: nounwind uwtable
define i32 @hlox_call_strands(ptr noundef readonly captures(none) %parallel, ptr noundef %strand, ptr noundef %pointers, i64 noundef %count, i64 noundef %threads, ptr noundef captures(none) %context, ptr noundef captures(none) %brief_runs) local_unnamed_addr #0 {
entry:
  %all = alloca %struct.Strands, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %all) #8
  %0 = load ptr, ptr %context, align 8
  store ptr %0, ptr %all, align 8
  %caller = getelementptr inbounds nuw i8, ptr %all, i64 8
  %call = tail call i64 @pthread_self() #7
  store i64 %call, ptr %caller, align 8
  %strand2 = getelementptr inbounds nuw i8, ptr %all, i64 16
  store ptr %strand, ptr %strand2, align 8
  %pointers3 = getelementptr inbounds nuw i8, ptr %all, i64 24
  store ptr %pointers, ptr %pointers3, align 8
  %count4 = getelementptr inbounds nuw i8, ptr %all, i64 32
  store i64 %count, ptr %count4, align 8
  %next = getelementptr inbounds nuw i8, ptr %all, i64 40
  %long_strands = getelementptr inbounds nuw i8, ptr %all, i64 56
  %status = getelementptr inbounds nuw i8, ptr %all, i64 64
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %next, i8 0, i64 32, i1 false)
  store ptr %all, ptr %context, align 8
  %1 = load atomic i64, ptr %brief_runs monotonic, align 8
  %cmp = icmp slt i64 %1, 4
  %cond = select i1 %cmp, i64 %threads, i64 1
  call void %parallel(ptr noundef nonnull @take_strands, ptr noundef nonnull %all, i64 noundef %cond, i64 noundef %cond) #8
  %atomic-load = load atomic i64, ptr %long_strands seq_cst, align 8
  %cmp6 = icmp slt i64 %atomic-load, 2
  %add = add nsw i64 %1, 1
  %cond10 = select i1 %cmp6, i64 %add, i64 0
  store atomic i64 %cond10, ptr %brief_runs monotonic, align 8
  %atomic-load12 = load atomic i32, ptr %status seq_cst, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %all) #8
  ret i32 %atomic-load12
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4

; Function Attrs: nounwind uwtable
define internal void @take_strands(ptr noundef captures(none) %context, i64 noundef %index, i64 %0) #0 {
entry:
  %now.i15.i = alloca %struct.timespec, align 8
  %now.i.i = alloca %struct.timespec, align 8
  %.compoundliteral.i = alloca %struct.timespec, align 8
  %now.i22 = alloca %struct.timespec, align 8
  %now.i = alloca %struct.timespec, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #8
  %call.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i) #8
  %1 = load i64, ptr %now.i, align 8
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %2 = load i64, ptr %tv_nsec.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #8
  %next = getelementptr inbounds nuw i8, ptr %context, i64 40
  %count = getelementptr inbounds nuw i8, ptr %context, i64 32
  %3 = atomicrmw add ptr %next, i64 1 seq_cst, align 8
  %4 = load i64, ptr %count, align 8
  %cmp28 = icmp slt i64 %3, %4
  br i1 %cmp28, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %entry
  %mul.i = mul nsw i64 %1, 1000000000
  %add.i = add nsw i64 %mul.i, %2
  %status = getelementptr inbounds nuw i8, ptr %context, i64 64
  %strand = getelementptr inbounds nuw i8, ptr %context, i64 16
  %pointers = getelementptr inbounds nuw i8, ptr %context, i64 24
  %tv_nsec.i25 = getelementptr inbounds nuw i8, ptr %now.i22, i64 8
  %long_strands = getelementptr inbounds nuw i8, ptr %context, i64 56
  %finished = getelementptr inbounds nuw i8, ptr %context, i64 48
  br label %for.body

for.cond.cleanup:                                 ; preds = %if.end5, %entry
  %tobool.not = icmp eq i64 %index, 0
  br i1 %tobool.not, label %land.lhs.true, label %if.end11

for.body:                                         ; preds = %for.body.lr.ph, %if.end5
  %5 = phi i64 [ %3, %for.body.lr.ph ], [ %12, %if.end5 ]
  %now.029 = phi i64 [ %add.i, %for.body.lr.ph ], [ %add.i26, %if.end5 ]
  %atomic-load = load atomic i32, ptr %status seq_cst, align 4
  %cmp1 = icmp eq i32 %atomic-load, 0
  br i1 %cmp1, label %if.then, label %if.end

if.then:                                          ; preds = %for.body
  %6 = load ptr, ptr %strand, align 8
  %7 = load ptr, ptr %pointers, align 8
  call void %6(ptr noundef %7, i64 noundef %5, i64 noundef 0) #8
  br label %if.end

if.end:                                           ; preds = %if.then, %for.body
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i22) #8
  %call.i23 = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i22) #8
  %8 = load i64, ptr %now.i22, align 8
  %mul.i24 = mul nsw i64 %8, 1000000000
  %9 = load i64, ptr %tv_nsec.i25, align 8
  %add.i26 = add nsw i64 %mul.i24, %9
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i22) #8
  %sub = sub nsw i64 %add.i26, %now.029
  %cmp3 = icmp sgt i64 %sub, 5000
  br i1 %cmp3, label %if.then4, label %if.end5

if.then4:                                         ; preds = %if.end
  %10 = atomicrmw add ptr %long_strands, i64 1 seq_cst, align 8
  br label %if.end5

if.end5:                                          ; preds = %if.then4, %if.end
  %11 = atomicrmw add ptr %finished, i64 1 seq_cst, align 8
  %12 = atomicrmw add ptr %next, i64 1 seq_cst, align 8
  %13 = load i64, ptr %count, align 8
  %cmp = icmp slt i64 %12, %13
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !llvm.loop !3

land.lhs.true:                                    ; preds = %for.cond.cleanup
  %finished6 = getelementptr inbounds nuw i8, ptr %context, i64 48
  %atomic-load7 = load atomic i64, ptr %finished6 seq_cst, align 8
  %14 = load i64, ptr %count, align 8
  %cmp9 = icmp slt i64 %atomic-load7, %14
  br i1 %cmp9, label %if.then10, label %if.end11

if.then10:                                        ; preds = %land.lhs.true
  call void @llvm.lifetime.start.p0(ptr nonnull %.compoundliteral.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i.i) #8
  %call.i.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i.i) #8
  %15 = load i64, ptr %now.i.i, align 8
  %tv_nsec.i.i = getelementptr inbounds nuw i8, ptr %now.i.i, i64 8
  %16 = load i64, ptr %tv_nsec.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i.i) #8
  %atomic-load21.i = load atomic i64, ptr %finished6 seq_cst, align 8
  %17 = load i64, ptr %count, align 8
  %cmp22.i = icmp slt i64 %atomic-load21.i, %17
  br i1 %cmp22.i, label %for.body.lr.ph.i, label %await_others.exit

for.body.lr.ph.i:                                 ; preds = %if.then10
  %tv_nsec.i18.i = getelementptr inbounds nuw i8, ptr %now.i15.i, i64 8
  %tv_nsec.i27 = getelementptr inbounds nuw i8, ptr %.compoundliteral.i, i64 8
  %caller.i.i = getelementptr inbounds nuw i8, ptr %context, i64 8
  %status.i.i = getelementptr inbounds nuw i8, ptr %context, i64 64
  br label %for.body.i

for.body.i:                                       ; preds = %cleanup.i, %for.body.lr.ph.i
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i15.i) #8
  %call.i16.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i15.i) #8
  %18 = load i64, ptr %now.i15.i, align 8
  %19 = load i64, ptr %tv_nsec.i18.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i15.i) #8
  %reass.add.i = sub i64 %18, %15
  %reass.mul.i = mul i64 %reass.add.i, 1000000000
  %add.i19.i = sub i64 %19, %16
  %sub.i = add i64 %add.i19.i, %reass.mul.i
  %cmp2.i = icmp slt i64 %sub.i, 2000000
  br i1 %cmp2.i, label %if.then.i, label %if.end.i

if.then.i:                                        ; preds = %for.body.i
  %call3.i = call i32 @sched_yield() #8
  br label %cleanup.i, !llvm.loop !6

if.end.i:                                         ; preds = %for.body.i
  %div14.i = lshr i64 %sub.i, 6
  %20 = call i64 @llvm.umin.i64(i64 %div14.i, i64 10000000)
  store i64 0, ptr %.compoundliteral.i, align 8
  store i64 %20, ptr %tv_nsec.i27, align 8
  %call5.i = call i32 @nanosleep(ptr noundef nonnull %.compoundliteral.i, ptr noundef null) #8
  %call.i20.i = tail call i64 @pthread_self() #7
  %21 = load i64, ptr %caller.i.i, align 8
  %cmp.i.not.i.i = icmp eq i64 %call.i20.i, %21
  br i1 %cmp.i.not.i.i, label %land.lhs.true.i.i, label %hlox_poll_strand.exit.i

land.lhs.true.i.i:                                ; preds = %if.end.i
  %atomic-load.i.i = load atomic i32, ptr %status.i.i seq_cst, align 4
  %cmp.i.i = icmp eq i32 %atomic-load.i.i, 0
  br i1 %cmp.i.i, label %if.then.i.i, label %hlox_poll_strand.exit.i

if.then.i.i:                                      ; preds = %land.lhs.true.i.i
  %22 = load ptr, ptr %context, align 8
  %call2.i.i = call i32 @hlox_poll(ptr noundef %22) #8
  store atomic i32 %call2.i.i, ptr %status.i.i seq_cst, align 8
  br label %hlox_poll_strand.exit.i

hlox_poll_strand.exit.i:                          ; preds = %if.then.i.i, %land.lhs.true.i.i, %if.end.i
  %atomic-load5.i.i = load atomic i32, ptr %status.i.i seq_cst, align 4
  br label %cleanup.i

cleanup.i:                                        ; preds = %hlox_poll_strand.exit.i, %if.then.i
  %atomic-load.i = load atomic i64, ptr %finished6 seq_cst, align 8
  %23 = load i64, ptr %count, align 8
  %cmp.i = icmp slt i64 %atomic-load.i, %23
  br i1 %cmp.i, label %for.body.i, label %await_others.exit

await_others.exit:                                ; preds = %cleanup.i, %if.then10
  call void @llvm.lifetime.end.p0(ptr nonnull %.compoundliteral.i)
  br label %if.end11

if.end11:                                         ; preds = %await_others.exit, %land.lhs.true, %for.cond.cleanup
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #3

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: nounwind
declare i32 @sched_yield() local_unnamed_addr #5

declare i32 @nanosleep(ptr noundef, ptr noundef) local_unnamed_addr #2

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #6

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nofree nosync nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #7 = { nounwind willreturn memory(none) }
attributes #8 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
