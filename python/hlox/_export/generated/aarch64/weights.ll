; Made by `make native` from weights.c. Do not edit. e0194e1d0c1eeb12
; ModuleID = 'python/hlox/_export/weights.c'
source_filename = "python/hlox/_export/weights.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

%struct.Library = type { i64, i64, i64, ptr, i64, ptr, ptr, i64 }
%struct.WeightsHeader = type { [8 x i8], i64, i64, [32 x i8], [8 x i8] }
%struct.Weight = type { ptr, i64 }

@hlox_mapped_weights = external local_unnamed_addr global ptr, align 8
@hlox_library = external local_unnamed_addr constant %struct.Library, align 8
@SECRET = internal unnamed_addr constant [24 x i64] [i64 -4734510112055689544, i64 2066345149520216444, i64 -2623469361688619810, i64 2262974939099578482, i64 8711581037947681227, i64 2410270004345854594, i64 -8204357891075471176, i64 5487137525590930912, i64 -3818837453329782724, i64 -6688317018830679928, i64 5690594596133299313, i64 -2833645246901970632, i64 4554437623014685352, i64 2111919702937427193, i64 3556072174620004746, i64 7238261902898274248, i64 -4329134394285701654, i64 -1485321483350670907, i64 5321830579834785047, i64 -7032137544937171245, i64 -242834301215959509, i64 -3588858202114426737, i64 2883454493032893253, i64 9097354517224871855], align 8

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
  %call = tail call i32 @munmap(ptr noundef nonnull %0, i64 noundef %2) #8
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
  %header.i = alloca %struct.WeightsHeader, align 8
  %tobool.not = icmp eq ptr %path, null
  br i1 %tobool.not, label %cleanup23, label %cond.end

cond.end:                                         ; preds = %entry
  %call = tail call i32 (ptr, i32, ...) @open(ptr noundef nonnull %path, i32 noundef 526336) #8
  %cmp = icmp slt i32 %call, 0
  br i1 %cmp, label %cleanup23, label %if.end

if.end:                                           ; preds = %cond.end
  %0 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 48), align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %header.i) #8
  %call.i = call i64 @pread(i32 noundef range(i32 0, -2147483648) %call, ptr noundef nonnull %header.i, i64 noundef 64, i64 noundef 0) #8
  %call1.i = tail call i64 @lseek(i32 noundef range(i32 0, -2147483648) %call, i64 noundef 0, i32 noundef 2) #8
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
  call void @llvm.lifetime.end.p0(ptr nonnull %header.i) #8
  %call5 = tail call ptr @mmap(ptr noundef null, i64 noundef %1, i32 noundef 1, i32 noundef 2, i32 noundef %call, i64 noundef 0) #8
  %call8 = tail call i32 @close(i32 noundef %call) #8
  %cmp12 = icmp eq ptr %call5, inttoptr (i64 -1 to ptr)
  br i1 %cmp12, label %cleanup23, label %if.end14

if.then10.critedge:                               ; preds = %if.end7.i, %if.end, %lor.lhs.false4.i, %if.end.i
  %retval.0.i.ph = phi i32 [ 5, %if.end ], [ 7, %if.end.i ], [ 7, %lor.lhs.false4.i ], [ 6, %if.end7.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %header.i) #8
  %call8.c = tail call i32 @close(i32 noundef %call) #8
  br label %cleanup23

if.end14:                                         ; preds = %cond.false4
  %cmp.i39 = icmp eq i64 %1, 64
  br i1 %cmp.i39, label %if.end18, label %if.end.i40

if.end.i40:                                       ; preds = %if.end14
  %call.i41 = tail call i32 @madvise(ptr noundef %call5, i64 noundef %1, i32 noundef 22) #8
  %tobool.not.i42 = icmp eq i32 %call.i41, 0
  br i1 %tobool.not.i42, label %if.end4.i, label %land.lhs.true.i

land.lhs.true.i:                                  ; preds = %if.end.i40
  %call1.i43 = tail call ptr @__errno_location() #9
  %2 = load i32, ptr %call1.i43, align 4
  %cmp2.i44 = icmp eq i32 %2, 14
  br i1 %cmp2.i44, label %if.then16, label %if.end4.i

if.end4.i:                                        ; preds = %land.lhs.true.i, %if.end.i40
  %sub.i.i = add nsw i64 %1, -1
  %div50.i.i = lshr i64 %sub.i.i, 6
  %cmp63.not.i.i = icmp eq i64 %div50.i.i, 0
  br i1 %cmp63.not.i.i, label %for.cond.cleanup.i.i, label %for.body.lr.ph.i.i

for.body.lr.ph.i.i:                               ; preds = %if.end4.i
  %3 = load <8 x i64>, ptr getelementptr inbounds nuw (i8, ptr @SECRET, i64 128), align 8
  br label %for.body.i.i

for.cond.cleanup.i.i:                             ; preds = %for.body.i.i, %if.end4.i
  %sums.0.lcssa.i.i = phi <8 x i64> [ <i64 3266489917, i64 -7046029288634856825, i64 -4417276706812531889, i64 1609587929392839161, i64 -8796714831421723037, i64 2246822519, i64 2870177450012600261, i64 2654435761>, %if.end4.i ], [ %sums.1.i.i, %for.body.i.i ]
  %add.ptr7.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 %1
  %add.ptr8.i.i = getelementptr inbounds i8, ptr %add.ptr7.i.i, i64 -64
  %4 = load <8 x i64>, ptr %add.ptr8.i.i, align 1
  %5 = load <8 x i64>, ptr getelementptr inbounds nuw (i8, ptr @SECRET, i64 121), align 1
  %xor.i.i.i = xor <8 x i64> %5, %4
  %shuffle.i.i.i = shufflevector <8 x i64> %4, <8 x i64> poison, <8 x i32> <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6>
  %add.i.i.i = add <8 x i64> %shuffle.i.i.i, %sums.0.lcssa.i.i
  %and.i.i.i = and <8 x i64> %xor.i.i.i, splat (i64 4294967295)
  %shr.i.i.i = lshr <8 x i64> %xor.i.i.i, splat (i64 32)
  %mul.i.i.i = mul nuw <8 x i64> %and.i.i.i, %shr.i.i.i
  %add1.i.i.i = add <8 x i64> %add.i.i.i, %mul.i.i.i
  %6 = load <8 x i64>, ptr getelementptr inbounds nuw (i8, ptr @SECRET, i64 11), align 1
  %xor9.i.i = xor <8 x i64> %add1.i.i.i, %6
  %mul10.i.i = mul i64 %1, -7046029288634856825
  br label %for.body15.i.i

for.body.i.i:                                     ; preds = %for.body.i.i, %for.body.lr.ph.i.i
  %n.065.i.i = phi i64 [ 0, %for.body.lr.ph.i.i ], [ %add.i.i, %for.body.i.i ]
  %sums.064.i.i = phi <8 x i64> [ <i64 3266489917, i64 -7046029288634856825, i64 -4417276706812531889, i64 1609587929392839161, i64 -8796714831421723037, i64 2246822519, i64 2870177450012600261, i64 2654435761>, %for.body.lr.ph.i.i ], [ %sums.1.i.i, %for.body.i.i ]
  %add.ptr.i.i = getelementptr inbounds nuw <8 x i64>, ptr %call5, i64 %n.065.i.i
  %add.ptr1.i.i = getelementptr inbounds nuw i8, ptr %add.ptr.i.i, i64 2048
  tail call void @llvm.prefetch.p0(ptr nonnull readonly %add.ptr1.i.i, i32 0, i32 3, i32 1)
  %rem.i.i = shl nuw nsw i64 %n.065.i.i, 3
  %mul.i.i = and i64 %rem.i.i, 120
  %7 = load <8 x i64>, ptr %add.ptr.i.i, align 1
  %add.ptr.i.i.i = getelementptr inbounds nuw i8, ptr @SECRET, i64 %mul.i.i
  %8 = load <8 x i64>, ptr %add.ptr.i.i.i, align 8
  %xor.i52.i.i = xor <8 x i64> %8, %7
  %shuffle.i53.i.i = shufflevector <8 x i64> %7, <8 x i64> poison, <8 x i32> <i32 1, i32 0, i32 3, i32 2, i32 5, i32 4, i32 7, i32 6>
  %add.i54.i.i = add <8 x i64> %shuffle.i53.i.i, %sums.064.i.i
  %and.i55.i.i = and <8 x i64> %xor.i52.i.i, splat (i64 4294967295)
  %shr.i56.i.i = lshr <8 x i64> %xor.i52.i.i, splat (i64 32)
  %mul.i57.i.i = mul nuw <8 x i64> %and.i55.i.i, %shr.i56.i.i
  %add1.i58.i.i = add <8 x i64> %add.i54.i.i, %mul.i57.i.i
  %add.i.i = add nuw nsw i64 %n.065.i.i, 1
  %rem3.i.i = and i64 %add.i.i, 15
  %cmp4.i.i = icmp eq i64 %rem3.i.i, 0
  %shr.i.i = lshr <8 x i64> %add1.i58.i.i, splat (i64 47)
  %9 = xor <8 x i64> %3, %shr.i.i
  %xor5.i.i = xor <8 x i64> %9, %add1.i58.i.i
  %mul6.i.i = mul <8 x i64> %xor5.i.i, splat (i64 2654435761)
  %sums.1.i.i = select i1 %cmp4.i.i, <8 x i64> %mul6.i.i, <8 x i64> %add1.i58.i.i
  %exitcond.not.i.i = icmp eq i64 %add.i.i, %div50.i.i
  br i1 %exitcond.not.i.i, label %for.cond.cleanup.i.i, label %for.body.i.i, !llvm.loop !4

for.body15.i.i:                                   ; preds = %for.body15.i.i, %for.cond.cleanup.i.i
  %n11.067.i.i = phi i32 [ 0, %for.cond.cleanup.i.i ], [ %add26.i.i, %for.body15.i.i ]
  %hash.066.i.i = phi i64 [ %mul10.i.i, %for.cond.cleanup.i.i ], [ %add24.i.i, %for.body15.i.i ]
  %vecext.i.i = extractelement <8 x i64> %xor9.i.i, i32 %n11.067.i.i
  %conv.i.i = zext i64 %vecext.i.i to i128
  %add16.i.i = or disjoint i32 %n11.067.i.i, 1
  %vecext17.i.i = extractelement <8 x i64> %xor9.i.i, i32 %add16.i.i
  %conv18.i.i = zext i64 %vecext17.i.i to i128
  %mul19.i.i = mul nuw i128 %conv18.i.i, %conv.i.i
  %shr21.i.i = lshr i128 %mul19.i.i, 64
  %xor2351.i.i = xor i128 %shr21.i.i, %mul19.i.i
  %xor23.i.i = trunc i128 %xor2351.i.i to i64
  %add24.i.i = add i64 %hash.066.i.i, %xor23.i.i
  %add26.i.i = add nuw nsw i32 %n11.067.i.i, 2
  %cmp13.i.i = icmp samesign ult i32 %n11.067.i.i, 6
  br i1 %cmp13.i.i, label %for.body15.i.i, label %is_intact.exit, !llvm.loop !7

is_intact.exit:                                   ; preds = %for.body15.i.i
  %shr28.i.i = lshr i64 %add24.i.i, 37
  %xor29.i.i = xor i64 %shr28.i.i, %add24.i.i
  %mul30.i.i = mul i64 %xor29.i.i, 1609587791953885689
  %shr31.i.i = lshr i64 %mul30.i.i, 32
  %xor32.i.i = xor i64 %shr31.i.i, %mul30.i.i
  %10 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 56), align 8
  %cmp6.i = icmp eq i64 %xor32.i.i, %10
  br i1 %cmp6.i, label %if.end18, label %if.then16

if.then16:                                        ; preds = %land.lhs.true.i, %is_intact.exit
  %call17 = tail call i32 @munmap(ptr noundef %call5, i64 noundef %1) #8
  br label %cleanup23

if.end18:                                         ; preds = %if.end14, %is_intact.exit
  %11 = load ptr, ptr @hlox_mapped_weights, align 8
  %tobool.not.i46 = icmp eq ptr %11, null
  br i1 %tobool.not.i46, label %hlox_unload_weights.exit, label %if.then.i

if.then.i:                                        ; preds = %if.end18
  %12 = load i64, ptr %file_bytes.i, align 8
  %call.i48 = tail call i32 @munmap(ptr noundef nonnull %11, i64 noundef %12) #8
  br label %hlox_unload_weights.exit

hlox_unload_weights.exit:                         ; preds = %if.end18, %if.then.i
  store ptr null, ptr @hlox_mapped_weights, align 8
  %13 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 32), align 8
  %cmp1959 = icmp sgt i64 %13, 0
  br i1 %cmp1959, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %hlox_unload_weights.exit
  %14 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 40), align 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %hlox_unload_weights.exit
  store ptr %call5, ptr @hlox_mapped_weights, align 8
  br label %cleanup23

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %n.060 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds nuw %struct.Weight, ptr %14, i64 %n.060
  %offset = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %15 = load i64, ptr %offset, align 8
  %add.ptr = getelementptr inbounds i8, ptr %call5, i64 %15
  %16 = load ptr, ptr %arrayidx, align 8
  store ptr %add.ptr, ptr %16, align 8
  %inc = add nuw nsw i64 %n.060, 1
  %exitcond.not = icmp eq i64 %inc, %13
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !8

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

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @bcmp(ptr captures(none), ptr captures(none), i64) local_unnamed_addr #7

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nofree "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #4 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #5 = { mustprogress nofree nosync nounwind willreturn memory(none) "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, inaccessiblemem: readwrite) }
attributes #7 = { nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #8 = { nounwind }
attributes #9 = { nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{!"llvm.loop.unroll.disable"}
!7 = distinct !{!7, !5, !6}
!8 = distinct !{!8, !5, !6}
