; Made by `make native` from blocks.c. Do not edit. dc7740a25d2e1c70
; ModuleID = 'python/hlox/_runtime/blocks.c'
source_filename = "python/hlox/_runtime/blocks.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.anon = type { [128 x ptr], i64, i64 }
%struct.PyDataMem_Handler = type { [127 x i8], i8, %struct.PyDataMemAllocator }
%struct.PyDataMemAllocator = type { ptr, ptr, ptr, ptr, ptr }

@kept = internal unnamed_addr global %struct.anon zeroinitializer, align 8
@hlox_blocks = local_unnamed_addr global %struct.PyDataMem_Handler { [127 x i8] c"hlox\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00\00", i8 1, %struct.PyDataMemAllocator { ptr null, ptr @allocate, ptr @allocate_zeros, ptr @reallocate, ptr @release } }, align 8

; Function Attrs: nounwind memory(readwrite, target_mem0: none, target_mem1: none) uwtable
define void @hlox_trim(i64 noundef %limit) local_unnamed_addr #0 {
entry:
  %0 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %cmp3 = icmp ugt i64 %0, %limit
  %1 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %cmp14 = icmp eq i64 %1, 128
  %2 = select i1 %cmp3, i1 true, i1 %cmp14
  br i1 %2, label %while.body, label %while.end

while.body:                                       ; preds = %entry, %while.body
  %3 = phi i64 [ %8, %while.body ], [ %1, %entry ]
  %4 = load ptr, ptr @kept, align 8
  %dec.i = add i64 %3, -1
  store i64 %dec.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %mul.i = shl i64 %dec.i, 3
  tail call void @llvm.memmove.p0.p0.i64(ptr nonnull align 8 @kept, ptr nonnull align 8 getelementptr inbounds nuw (i8, ptr @kept, i64 8), i64 %mul.i, i1 false)
  %size.i = getelementptr inbounds i8, ptr %4, i64 -8
  %5 = load i64, ptr %size.i, align 8
  %6 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %sub3.i = sub i64 %6, %5
  store i64 %sub3.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %add.ptr.i = getelementptr inbounds i8, ptr %4, i64 -16
  %7 = load ptr, ptr %add.ptr.i, align 8
  tail call void @free(ptr noundef %7) #9
  %cmp = icmp ugt i64 %sub3.i, %limit
  %8 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %cmp1 = icmp eq i64 %8, 128
  %9 = select i1 %cmp, i1 true, i1 %cmp1
  br i1 %9, label %while.body, label %while.end, !llvm.loop !3

while.end:                                        ; preds = %while.body, %entry
  ret void
}

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #1

; Function Attrs: nounwind uwtable
define internal ptr @allocate(ptr readnone captures(none) %0, i64 noundef %size) #2 {
entry:
  %cmp = icmp ugt i64 %size, 65535
  br i1 %cmp, label %if.then, label %if.end5

if.then:                                          ; preds = %entry
  %1 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  br label %for.cond

for.cond:                                         ; preds = %for.body, %if.then
  %index.0 = phi i64 [ %1, %if.then ], [ %dec, %for.body ]
  %tobool.not = icmp eq i64 %index.0, 0
  br i1 %tobool.not, label %if.end5, label %for.body

for.body:                                         ; preds = %for.cond
  %dec = add i64 %index.0, -1
  %arrayidx = getelementptr inbounds nuw ptr, ptr @kept, i64 %dec
  %2 = load ptr, ptr %arrayidx, align 8
  %size1 = getelementptr inbounds i8, ptr %2, i64 -8
  %3 = load i64, ptr %size1, align 8
  %cmp2 = icmp eq i64 %3, %size
  br i1 %cmp2, label %cleanup, label %for.cond, !llvm.loop !6

cleanup:                                          ; preds = %for.body
  %arrayidx2.i = getelementptr i8, ptr %arrayidx, i64 8
  %dec.i = add i64 %1, -1
  store i64 %dec.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %sub.i = sub i64 %1, %index.0
  %mul.i = shl i64 %sub.i, 3
  tail call void @llvm.memmove.p0.p0.i64(ptr nonnull align 8 %arrayidx, ptr align 8 %arrayidx2.i, i64 %mul.i, i1 false)
  %4 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %sub3.i = sub i64 %4, %size
  store i64 %sub3.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  br label %return

if.end5:                                          ; preds = %for.cond, %entry
  %cmp.i = icmp ugt i64 %size, 2097151
  %conv4.i = select i1 %cmp.i, i64 2048, i64 0
  %add5.i = select i1 %cmp.i, i64 2099215, i64 79
  %5 = tail call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %size, i64 %add5.i)
  %6 = extractvalue { i64, i1 } %5, 1
  br i1 %6, label %new_block.exit, label %if.end.i

if.end.i:                                         ; preds = %if.end5
  %7 = extractvalue { i64, i1 } %5, 0
  %call.i = tail call noalias ptr @malloc(i64 noundef %7) #10
  %tobool.not.i = icmp eq ptr %call.i, null
  br i1 %tobool.not.i, label %new_block.exit, label %if.end7.i

if.end7.i:                                        ; preds = %if.end.i
  %add.ptr.i19 = getelementptr inbounds nuw i8, ptr %call.i, i64 16
  %mask.i = select i1 %cmp.i, i64 2097151, i64 63
  %over_boundary.i = getelementptr inbounds nuw i8, ptr %add.ptr.i19, i64 %mask.i
  %inverted_mask.i = xor i64 %mask.i, -1
  %aligned_result.i = tail call align 64 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary.i, i64 %inverted_mask.i)
  br i1 %cmp.i, label %if.then9.i, label %if.end12.i

if.then9.i:                                       ; preds = %if.end7.i
  %add10.i = add i64 %size, 2048
  %call11.i = tail call i32 @madvise(ptr noundef %aligned_result.i, i64 noundef %add10.i, i32 noundef 14) #9
  br label %if.end12.i

if.end12.i:                                       ; preds = %if.then9.i, %if.end7.i
  %add.ptr13.i = getelementptr inbounds nuw i8, ptr %aligned_result.i, i64 %conv4.i
  %add.ptr.i.i = getelementptr inbounds i8, ptr %add.ptr13.i, i64 -16
  store ptr %call.i, ptr %add.ptr.i.i, align 16
  %.compoundliteral.sroa.2.0.call14.sroa_idx.i = getelementptr inbounds i8, ptr %add.ptr13.i, i64 -8
  store i64 %size, ptr %.compoundliteral.sroa.2.0.call14.sroa_idx.i, align 8
  br label %new_block.exit

new_block.exit:                                   ; preds = %if.end5, %if.end.i, %if.end12.i
  %retval.1.i = phi ptr [ null, %if.end5 ], [ %add.ptr13.i, %if.end12.i ], [ null, %if.end.i ]
  %tobool7 = icmp eq ptr %retval.1.i, null
  %8 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %tobool8 = icmp ne i64 %8, 0
  %or.cond = select i1 %tobool7, i1 %tobool8, i1 false
  br i1 %or.cond, label %if.end10, label %return

if.end10:                                         ; preds = %new_block.exit
  %9 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %cmp3.i = icmp ne i64 %9, 0
  %cmp14.i = icmp eq i64 %8, 128
  %10 = select i1 %cmp3.i, i1 true, i1 %cmp14.i
  br i1 %10, label %while.body.i, label %hlox_trim.exit

while.body.i:                                     ; preds = %if.end10, %while.body.i
  %11 = phi i64 [ %16, %while.body.i ], [ %8, %if.end10 ]
  %12 = load ptr, ptr @kept, align 8
  %dec.i.i = add i64 %11, -1
  store i64 %dec.i.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %mul.i.i = shl i64 %dec.i.i, 3
  tail call void @llvm.memmove.p0.p0.i64(ptr nonnull align 8 @kept, ptr nonnull align 8 getelementptr inbounds nuw (i8, ptr @kept, i64 8), i64 %mul.i.i, i1 false)
  %size.i.i = getelementptr inbounds i8, ptr %12, i64 -8
  %13 = load i64, ptr %size.i.i, align 8
  %14 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %sub3.i.i = sub i64 %14, %13
  store i64 %sub3.i.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %add.ptr.i.i20 = getelementptr inbounds i8, ptr %12, i64 -16
  %15 = load ptr, ptr %add.ptr.i.i20, align 8
  tail call void @free(ptr noundef %15) #9
  %cmp.i21 = icmp ne i64 %14, %13
  %16 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %cmp1.i = icmp eq i64 %16, 128
  %17 = select i1 %cmp.i21, i1 true, i1 %cmp1.i
  br i1 %17, label %while.body.i, label %hlox_trim.exit, !llvm.loop !3

hlox_trim.exit:                                   ; preds = %while.body.i, %if.end10
  br i1 %6, label %return, label %if.end.i25

if.end.i25:                                       ; preds = %hlox_trim.exit
  %18 = extractvalue { i64, i1 } %5, 0
  %call.i26 = tail call noalias ptr @malloc(i64 noundef %18) #10
  %tobool.not.i27 = icmp eq ptr %call.i26, null
  br i1 %tobool.not.i27, label %return, label %if.end7.i28

if.end7.i28:                                      ; preds = %if.end.i25
  %add.ptr.i29 = getelementptr inbounds nuw i8, ptr %call.i26, i64 16
  %mask.i30 = select i1 %cmp.i, i64 2097151, i64 63
  %over_boundary.i31 = getelementptr inbounds nuw i8, ptr %add.ptr.i29, i64 %mask.i30
  %inverted_mask.i32 = xor i64 %mask.i30, -1
  %aligned_result.i33 = tail call align 64 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary.i31, i64 %inverted_mask.i32)
  br i1 %cmp.i, label %if.then9.i39, label %if.end12.i34

if.then9.i39:                                     ; preds = %if.end7.i28
  %add10.i40 = add i64 %size, 2048
  %call11.i41 = tail call i32 @madvise(ptr noundef %aligned_result.i33, i64 noundef %add10.i40, i32 noundef 14) #9
  br label %if.end12.i34

if.end12.i34:                                     ; preds = %if.then9.i39, %if.end7.i28
  %add.ptr13.i35 = getelementptr inbounds nuw i8, ptr %aligned_result.i33, i64 %conv4.i
  %add.ptr.i.i36 = getelementptr inbounds i8, ptr %add.ptr13.i35, i64 -16
  store ptr %call.i26, ptr %add.ptr.i.i36, align 16
  %.compoundliteral.sroa.2.0.call14.sroa_idx.i37 = getelementptr inbounds i8, ptr %add.ptr13.i35, i64 -8
  store i64 %size, ptr %.compoundliteral.sroa.2.0.call14.sroa_idx.i37, align 8
  br label %return

return:                                           ; preds = %if.end12.i34, %if.end.i25, %hlox_trim.exit, %cleanup, %new_block.exit
  %retval.2 = phi ptr [ %2, %cleanup ], [ %retval.1.i, %new_block.exit ], [ null, %hlox_trim.exit ], [ %add.ptr13.i35, %if.end12.i34 ], [ null, %if.end.i25 ]
  ret ptr %retval.2
}

; Function Attrs: nounwind uwtable
define internal ptr @allocate_zeros(ptr readnone captures(none) %0, i64 noundef %count, i64 noundef %each) #2 {
entry:
  %mul = mul i64 %each, %count
  %call = tail call ptr @allocate(ptr poison, i64 noundef %mul)
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %cond.end, label %cond.true

cond.true:                                        ; preds = %entry
  tail call void @llvm.memset.p0.i64(ptr nonnull align 1 %call, i8 0, i64 %mul, i1 false)
  br label %cond.end

cond.end:                                         ; preds = %entry, %cond.true
  ret ptr %call
}

; Function Attrs: nounwind uwtable
define internal ptr @reallocate(ptr readnone captures(none) %0, ptr noundef readonly captures(address_is_null) %old, i64 noundef %size) #2 {
entry:
  %call = tail call ptr @allocate(ptr poison, i64 noundef %size)
  %tobool = icmp ne ptr %call, null
  %tobool1 = icmp ne ptr %old, null
  %or.cond = and i1 %tobool1, %tobool
  br i1 %or.cond, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %add.ptr.i = getelementptr inbounds i8, ptr %old, i64 -16
  %size3 = getelementptr inbounds i8, ptr %old, i64 -8
  %1 = load i64, ptr %size3, align 8
  %spec.select = tail call i64 @llvm.umin.i64(i64 %size, i64 %1)
  tail call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 1 %call, ptr nonnull align 1 %old, i64 %spec.select, i1 false)
  %2 = load ptr, ptr %add.ptr.i, align 8
  tail call void @free(ptr noundef %2) #9
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  ret ptr %call
}

; Function Attrs: nounwind memory(readwrite, target_mem0: none, target_mem1: none) uwtable
define internal void @release(ptr readnone captures(none) %0, ptr noundef %block, i64 %1) #0 {
entry:
  %tobool.not = icmp eq ptr %block, null
  br i1 %tobool.not, label %cleanup.cont, label %if.end

if.end:                                           ; preds = %entry
  %size2 = getelementptr inbounds i8, ptr %block, i64 -8
  %2 = load i64, ptr %size2, align 8
  %3 = add i64 %2, -268435457
  %or.cond = icmp ult i64 %3, -268369921
  br i1 %or.cond, label %if.then4, label %if.end6

if.then4:                                         ; preds = %if.end
  %add.ptr.i = getelementptr inbounds i8, ptr %block, i64 -16
  %4 = load ptr, ptr %add.ptr.i, align 8
  tail call void @free(ptr noundef %4) #9
  br label %cleanup.cont

if.end6:                                          ; preds = %if.end
  %sub = sub nuw nsw i64 268435456, %2
  %5 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %cmp3.i = icmp ugt i64 %5, %sub
  %6 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %cmp14.i = icmp eq i64 %6, 128
  %7 = select i1 %cmp3.i, i1 true, i1 %cmp14.i
  br i1 %7, label %while.body.i, label %hlox_trim.exit

while.body.i:                                     ; preds = %if.end6, %while.body.i
  %8 = phi i64 [ %13, %while.body.i ], [ %6, %if.end6 ]
  %9 = load ptr, ptr @kept, align 8
  %dec.i.i = add i64 %8, -1
  store i64 %dec.i.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %mul.i.i = shl i64 %dec.i.i, 3
  tail call void @llvm.memmove.p0.p0.i64(ptr nonnull align 8 @kept, ptr nonnull align 8 getelementptr inbounds nuw (i8, ptr @kept, i64 8), i64 %mul.i.i, i1 false)
  %size.i.i = getelementptr inbounds i8, ptr %9, i64 -8
  %10 = load i64, ptr %size.i.i, align 8
  %11 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %sub3.i.i = sub i64 %11, %10
  store i64 %sub3.i.i, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %add.ptr.i.i = getelementptr inbounds i8, ptr %9, i64 -16
  %12 = load ptr, ptr %add.ptr.i.i, align 8
  tail call void @free(ptr noundef %12) #9
  %cmp.i = icmp ugt i64 %sub3.i.i, %sub
  %13 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %cmp1.i = icmp eq i64 %13, 128
  %14 = select i1 %cmp.i, i1 true, i1 %cmp1.i
  br i1 %14, label %while.body.i, label %hlox_trim.exit, !llvm.loop !3

hlox_trim.exit:                                   ; preds = %while.body.i, %if.end6
  %15 = phi i64 [ %6, %if.end6 ], [ %13, %while.body.i ]
  %inc = add i64 %15, 1
  store i64 %inc, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1024), align 8
  %arrayidx = getelementptr inbounds nuw ptr, ptr @kept, i64 %15
  store ptr %block, ptr %arrayidx, align 8
  %16 = load i64, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  %add = add i64 %16, %2
  store i64 %add, ptr getelementptr inbounds nuw (i8, ptr @kept, i64 1032), align 8
  br label %cleanup.cont

cleanup.cont:                                     ; preds = %if.then4, %hlox_trim.exit, %entry
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare { i64, i1 } @llvm.uadd.with.overflow.i64(i64, i64) #4

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #4

; Function Attrs: nounwind
declare i32 @madvise(ptr noundef, i64 noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #8

attributes #0 = { nounwind memory(readwrite, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #8 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { nounwind }
attributes #10 = { nounwind allocsize(0) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
