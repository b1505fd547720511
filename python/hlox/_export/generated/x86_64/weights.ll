; Made by `make native` from weights.c. Do not edit. bbc1ee5de97eef19
; ModuleID = 'python/hlox/_export/weights.c'
source_filename = "python/hlox/_export/weights.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Library = type { i64, i64, i64, ptr, i64, ptr, ptr, i64 }
%struct.WeightsHeader = type { [8 x i8], i64, i64, [32 x i8], [8 x i8] }
%struct.Weight = type { ptr, i64 }

@hlox_mapped_weights = external local_unnamed_addr global ptr, align 8
@hlox_library = external local_unnamed_addr constant %struct.Library, align 8

; Function Attrs: nounwind uwtable
define void @hlox_unload_weights() local_unnamed_addr #0 {
entry:
  %0 = load ptr, ptr @hlox_mapped_weights, align 8
  %tobool.not = icmp eq ptr %0, null
  br i1 %tobool.not, label %if.end, label %if.then

if.then:                                          ; preds = %entry
  %1 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 48), align 8
  %file_bytes = getelementptr inbounds nuw i8, ptr %1, i64 16
  %2 = load i64, ptr %file_bytes, align 8
  %call = tail call i32 @munmap(ptr noundef nonnull %0, i64 noundef %2) #9
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  store ptr null, ptr @hlox_mapped_weights, align 8
  ret void
}

; Function Attrs: nounwind
declare i32 @munmap(ptr noundef, i64 noundef) local_unnamed_addr #1

; Function Attrs: nounwind uwtable
define range(i32 0, 9) i32 @hlox_load_weights(ptr noundef readonly captures(address_is_null) %path) local_unnamed_addr #0 {
entry:
  %lanes.i.i = alloca [4 x i64], align 16
  %header.i = alloca %struct.WeightsHeader, align 8
  %tobool.not = icmp eq ptr %path, null
  br i1 %tobool.not, label %cleanup23, label %cond.end

cond.end:                                         ; preds = %entry
  %call = tail call i32 (ptr, i32, ...) @open(ptr noundef nonnull %path, i32 noundef 526336) #9
  %cmp = icmp slt i32 %call, 0
  br i1 %cmp, label %cleanup23, label %if.end

if.end:                                           ; preds = %cond.end
  %0 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 48), align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %header.i) #9
  %call.i = call i64 @pread(i32 noundef range(i32 0, -2147483648) %call, ptr noundef nonnull %header.i, i64 noundef 64, i64 noundef 0) #9
  %call1.i = tail call i64 @lseek(i32 noundef range(i32 0, -2147483648) %call, i64 noundef 0, i32 noundef 2) #9
  %cmp.i = icmp slt i64 %call.i, 0
  %cmp2.i = icmp slt i64 %call1.i, 0
  %or.cond.i = select i1 %cmp.i, i1 true, i1 %cmp2.i
  br i1 %or.cond.i, label %if.then10.critedge, label %if.end.i

if.end.i:                                         ; preds = %if.end
  %bcmp.i = call i32 @bcmp(ptr nonnull %header.i, ptr %0, i64 %call.i)
  %tobool.not.i = icmp eq i32 %bcmp.i, 0
  br i1 %tobool.not.i, label %lor.lhs.false4.i, label %if.then10.critedge

lor.lhs.false4.i:                                 ; preds = %if.end.i
  %file_bytes.i = getelementptr inbounds nuw i8, ptr %0, i64 16
  %1 = load i64, ptr %file_bytes.i, align 8
  %cmp5.i = icmp ugt i64 %call1.i, %1
  br i1 %cmp5.i, label %if.then10.critedge, label %if.end7.i

if.end7.i:                                        ; preds = %lor.lhs.false4.i
  %cmp9.i = icmp ult i64 %call1.i, %1
  br i1 %cmp9.i, label %if.then10.critedge, label %cond.false4

cond.false4:                                      ; preds = %if.end7.i
  call void @llvm.lifetime.end.p0(ptr nonnull %header.i) #9
  %call5 = tail call ptr @mmap(ptr noundef null, i64 noundef %1, i32 noundef 1, i32 noundef 2, i32 noundef %call, i64 noundef 0) #9
  %call8 = tail call i32 @close(i32 noundef %call) #9
  %cmp12 = icmp eq ptr %call5, inttoptr (i64 -1 to ptr)
  br i1 %cmp12, label %cleanup23, label %if.end14

if.then10.critedge:                               ; preds = %if.end7.i, %if.end, %lor.lhs.false4.i, %if.end.i
  %retval.0.i.ph = phi i32 [ 5, %if.end ], [ 7, %if.end.i ], [ 7, %lor.lhs.false4.i ], [ 6, %if.end7.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %header.i) #9
  %call8.c = tail call i32 @close(i32 noundef %call) #9
  br label %cleanup23

if.end14:                                         ; preds = %cond.false4
  %call.i39 = tail call i32 @madvise(ptr noundef %call5, i64 noundef %1, i32 noundef 22) #9
  %tobool.not.i40 = icmp eq i32 %call.i39, 0
  br i1 %tobool.not.i40, label %if.end.i43, label %land.lhs.true.i

land.lhs.true.i:                                  ; preds = %if.end14
  %call1.i41 = tail call ptr @__errno_location() #10
  %2 = load i32, ptr %call1.i41, align 4
  %cmp.i42 = icmp eq i32 %2, 14
  br i1 %cmp.i42, label %if.then16, label %if.end.i43

if.end.i43:                                       ; preds = %land.lhs.true.i, %if.end14
  %div59.i.i = and i64 %1, -8
  %add.ptr.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 %div59.i.i
  %cmp72.not.i.i = icmp eq i64 %div59.i.i, 0
  br i1 %cmp72.not.i.i, label %for.cond.cleanup.i.i, label %for.body.i.i

for.cond.cleanup.i.i:                             ; preds = %for.body.i.i, %if.end.i43
  %a.0.lcssa.i.i = phi i64 [ 6983438078262162902, %if.end.i43 ], [ %mul1.i.i.i, %for.body.i.i ]
  %b.0.lcssa.i.i = phi i64 [ -4417276706812531889, %if.end.i43 ], [ %mul1.i62.i.i, %for.body.i.i ]
  %c.0.lcssa.i.i = phi i64 [ 0, %if.end.i43 ], [ %mul1.i65.i.i, %for.body.i.i ]
  %d.0.lcssa.i.i = phi i64 [ 7046029288634856825, %if.end.i43 ], [ %mul1.i68.i.i, %for.body.i.i ]
  call void @llvm.lifetime.start.p0(ptr nonnull %lanes.i.i) #9
  store i64 %a.0.lcssa.i.i, ptr %lanes.i.i, align 16
  %arrayinit.element.i.i = getelementptr inbounds nuw i8, ptr %lanes.i.i, i64 8
  store i64 %b.0.lcssa.i.i, ptr %arrayinit.element.i.i, align 8
  %arrayinit.element9.i.i = getelementptr inbounds nuw i8, ptr %lanes.i.i, i64 16
  store i64 %c.0.lcssa.i.i, ptr %arrayinit.element9.i.i, align 16
  %arrayinit.element10.i.i = getelementptr inbounds nuw i8, ptr %lanes.i.i, i64 24
  store i64 %d.0.lcssa.i.i, ptr %arrayinit.element10.i.i, align 8
  %3 = tail call i64 @llvm.fshl.i64(i64 %a.0.lcssa.i.i, i64 %a.0.lcssa.i.i, i64 1)
  %4 = tail call i64 @llvm.fshl.i64(i64 %b.0.lcssa.i.i, i64 %b.0.lcssa.i.i, i64 7)
  %add.i.i = add i64 %4, %3
  %5 = tail call i64 @llvm.fshl.i64(i64 %c.0.lcssa.i.i, i64 %c.0.lcssa.i.i, i64 12)
  %add14.i.i = add i64 %add.i.i, %5
  %6 = tail call i64 @llvm.fshl.i64(i64 %d.0.lcssa.i.i, i64 %d.0.lcssa.i.i, i64 18)
  %add16.i.i = add i64 %add14.i.i, %6
  br label %for.body20.i.i

for.body.i.i:                                     ; preds = %if.end.i43, %for.body.i.i
  %words.addr.077.i.i = phi ptr [ %add.ptr8.i.i, %for.body.i.i ], [ %call5, %if.end.i43 ]
  %d.076.i.i = phi i64 [ %mul1.i68.i.i, %for.body.i.i ], [ 7046029288634856825, %if.end.i43 ]
  %c.075.i.i = phi i64 [ %mul1.i65.i.i, %for.body.i.i ], [ 0, %if.end.i43 ]
  %b.074.i.i = phi i64 [ %mul1.i62.i.i, %for.body.i.i ], [ -4417276706812531889, %if.end.i43 ]
  %a.073.i.i = phi i64 [ %mul1.i.i.i, %for.body.i.i ], [ 6983438078262162902, %if.end.i43 ]
  %add.ptr1.i.i = getelementptr inbounds nuw i8, ptr %words.addr.077.i.i, i64 2048
  tail call void @llvm.prefetch.p0(ptr nonnull %add.ptr1.i.i, i32 0, i32 3, i32 1)
  %7 = load i64, ptr %words.addr.077.i.i, align 8
  %mul.i.i.i = mul i64 %7, -4417276706812531889
  %add.i.i.i = add i64 %mul.i.i.i, %a.073.i.i
  %8 = tail call i64 @llvm.fshl.i64(i64 %add.i.i.i, i64 %add.i.i.i, i64 31)
  %mul1.i.i.i = mul i64 %8, -7046029288634856825
  %arrayidx2.i.i = getelementptr inbounds nuw i8, ptr %words.addr.077.i.i, i64 8
  %9 = load i64, ptr %arrayidx2.i.i, align 8
  %mul.i60.i.i = mul i64 %9, -4417276706812531889
  %add.i61.i.i = add i64 %mul.i60.i.i, %b.074.i.i
  %10 = tail call i64 @llvm.fshl.i64(i64 %add.i61.i.i, i64 %add.i61.i.i, i64 31)
  %mul1.i62.i.i = mul i64 %10, -7046029288634856825
  %arrayidx4.i.i = getelementptr inbounds nuw i8, ptr %words.addr.077.i.i, i64 16
  %11 = load i64, ptr %arrayidx4.i.i, align 8
  %mul.i63.i.i = mul i64 %11, -4417276706812531889
  %add.i64.i.i = add i64 %mul.i63.i.i, %c.075.i.i
  %12 = tail call i64 @llvm.fshl.i64(i64 %add.i64.i.i, i64 %add.i64.i.i, i64 31)
  %mul1.i65.i.i = mul i64 %12, -7046029288634856825
  %arrayidx6.i.i = getelementptr inbounds nuw i8, ptr %words.addr.077.i.i, i64 24
  %13 = load i64, ptr %arrayidx6.i.i, align 8
  %mul.i66.i.i = mul i64 %13, -4417276706812531889
  %add.i67.i.i = add i64 %mul.i66.i.i, %d.076.i.i
  %14 = tail call i64 @llvm.fshl.i64(i64 %add.i67.i.i, i64 %add.i67.i.i, i64 31)
  %mul1.i68.i.i = mul i64 %14, -7046029288634856825
  %add.ptr8.i.i = getelementptr inbounds nuw i8, ptr %words.addr.077.i.i, i64 32
  %cmp.i.i = icmp ult ptr %add.ptr8.i.i, %add.ptr.i.i
  br i1 %cmp.i.i, label %for.body.i.i, label %for.cond.cleanup.i.i, !llvm.loop !3

for.body20.i.i:                                   ; preds = %for.body20.i.i, %for.cond.cleanup.i.i
  %indvars.iv.i.i = phi i64 [ 0, %for.cond.cleanup.i.i ], [ %indvars.iv.next.i.i, %for.body20.i.i ]
  %sum.081.i.i = phi i64 [ %add16.i.i, %for.cond.cleanup.i.i ], [ %add23.i.i, %for.body20.i.i ]
  %arrayidx21.i.i = getelementptr inbounds nuw i64, ptr %lanes.i.i, i64 %indvars.iv.i.i
  %15 = load i64, ptr %arrayidx21.i.i, align 8
  %mul.i69.i.i = mul i64 %15, -4417276706812531889
  %16 = tail call i64 @llvm.fshl.i64(i64 %mul.i69.i.i, i64 %mul.i69.i.i, i64 31)
  %mul1.i71.i.i = mul i64 %16, -7046029288634856825
  %xor.i.i = xor i64 %mul1.i71.i.i, %sum.081.i.i
  %mul.i.i = mul i64 %xor.i.i, -7046029288634856825
  %add23.i.i = add i64 %mul.i.i, -8796714831421723037
  %indvars.iv.next.i.i = add nuw nsw i64 %indvars.iv.i.i, 1
  %exitcond.not.i.i = icmp eq i64 %indvars.iv.next.i.i, 4
  br i1 %exitcond.not.i.i, label %is_intact.exit, label %for.body20.i.i, !llvm.loop !6

is_intact.exit:                                   ; preds = %for.body20.i.i
  %add26.i.i = add i64 %add23.i.i, %1
  %shr.i.i = lshr i64 %add26.i.i, 33
  %xor27.i.i = xor i64 %shr.i.i, %add26.i.i
  %mul28.i.i = mul i64 %xor27.i.i, -4417276706812531889
  %shr29.i.i = lshr i64 %mul28.i.i, 29
  %xor30.i.i = xor i64 %shr29.i.i, %mul28.i.i
  %mul31.i.i = mul i64 %xor30.i.i, 1609587929392839161
  %shr32.i.i = lshr i64 %mul31.i.i, 32
  %xor33.i.i = xor i64 %shr32.i.i, %mul31.i.i
  call void @llvm.lifetime.end.p0(ptr nonnull %lanes.i.i) #9
  %17 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 56), align 8
  %cmp3.i = icmp eq i64 %xor33.i.i, %17
  br i1 %cmp3.i, label %if.end18, label %if.then16

if.then16:                                        ; preds = %land.lhs.true.i, %is_intact.exit
  %call17 = tail call i32 @munmap(ptr noundef %call5, i64 noundef %1) #9
  br label %cleanup23

if.end18:                                         ; preds = %is_intact.exit
  %18 = load ptr, ptr @hlox_mapped_weights, align 8
  %tobool.not.i45 = icmp eq ptr %18, null
  br i1 %tobool.not.i45, label %hlox_unload_weights.exit, label %if.then.i

if.then.i:                                        ; preds = %if.end18
  %19 = load i64, ptr %file_bytes.i, align 8
  %call.i47 = tail call i32 @munmap(ptr noundef nonnull %18, i64 noundef %19) #9
  br label %hlox_unload_weights.exit

hlox_unload_weights.exit:                         ; preds = %if.end18, %if.then.i
  store ptr null, ptr @hlox_mapped_weights, align 8
  %20 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 32), align 8
  %cmp1956 = icmp sgt i64 %20, 0
  br i1 %cmp1956, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %hlox_unload_weights.exit
  %21 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 40), align 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %hlox_unload_weights.exit
  store ptr %call5, ptr @hlox_mapped_weights, align 8
  br label %cleanup23

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %n.057 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds nuw %struct.Weight, ptr %21, i64 %n.057
  %offset = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %22 = load i64, ptr %offset, align 8
  %add.ptr = getelementptr inbounds i8, ptr %call5, i64 %22
  %23 = load ptr, ptr %arrayidx, align 8
  store ptr %add.ptr, ptr %23, align 8
  %inc = add nuw nsw i64 %n.057, 1
  %exitcond.not = icmp eq i64 %inc, %20
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !7

cleanup23:                                        ; preds = %entry, %if.then16, %for.cond.cleanup, %if.then10.critedge, %cond.false4, %cond.end
  %retval.1 = phi i32 [ 5, %cond.end ], [ 8, %if.then16 ], [ 2, %cond.false4 ], [ 0, %for.cond.cleanup ], [ %retval.0.i.ph, %if.then10.critedge ], [ 5, %entry ]
  ret i32 %retval.1
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

; Function Attrs: nofree
declare noundef i32 @open(ptr noundef readonly captures(none), i32 noundef, ...) local_unnamed_addr #3

; Function Attrs: nounwind
declare ptr @mmap(ptr noundef, i64 noundef, i32 noundef, i32 noundef, i32 noundef, i64 noundef) local_unnamed_addr #1

declare i32 @close(i32 noundef) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: nofree
declare noundef i64 @pread(i32 noundef, ptr noundef captures(none), i64 noundef, i64 noundef) local_unnamed_addr #3

; Function Attrs: nounwind
declare i64 @lseek(i32 noundef, i64 noundef, i32 noundef) local_unnamed_addr #1

; Function Attrs: nounwind
declare i32 @madvise(ptr noundef, i64 noundef, i32 noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare ptr @__errno_location() local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @llvm.prefetch.p0(ptr readonly captures(none), i32 immarg, i32 immarg, i32 immarg) #6

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.fshl.i64(i64, i64, i64) #7

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @bcmp(ptr captures(none), ptr captures(none), i64) local_unnamed_addr #8

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nofree "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree nosync nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) }
attributes #7 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #8 = { nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #9 = { nounwind }
attributes #10 = { nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
!7 = distinct !{!7, !4, !5}
