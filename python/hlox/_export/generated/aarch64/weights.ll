; Made by `make native` from weights.c. Do not edit. 523b58c1e42d825b
; ModuleID = 'python/hlox/_export/weights.c'
source_filename = "python/hlox/_export/weights.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

%struct.Library = type { i64, i64, i64, ptr, i64, ptr, ptr }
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
  %call = tail call i32 @munmap(ptr noundef nonnull %0, i64 noundef %2) #6
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  store ptr null, ptr @hlox_mapped_weights, align 8
  ret void
}

; Function Attrs: nounwind
declare i32 @munmap(ptr noundef, i64 noundef) local_unnamed_addr #1

; Function Attrs: nounwind uwtable
define range(i32 0, 8) i32 @hlox_load_weights(ptr noundef readonly captures(address_is_null) %path) local_unnamed_addr #0 {
entry:
  %header.i = alloca %struct.WeightsHeader, align 8
  %tobool.not = icmp eq ptr %path, null
  br i1 %tobool.not, label %cleanup19, label %cond.end

cond.end:                                         ; preds = %entry
  %call = tail call i32 (ptr, i32, ...) @open(ptr noundef nonnull %path, i32 noundef 526336) #6
  %cmp = icmp slt i32 %call, 0
  br i1 %cmp, label %cleanup19, label %if.end

if.end:                                           ; preds = %cond.end
  %0 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 48), align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %header.i) #6
  %call.i = call i64 @pread(i32 noundef range(i32 0, -2147483648) %call, ptr noundef nonnull %header.i, i64 noundef 64, i64 noundef 0) #6
  %call1.i = tail call i64 @lseek(i32 noundef range(i32 0, -2147483648) %call, i64 noundef 0, i32 noundef 2) #6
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
  call void @llvm.lifetime.end.p0(ptr nonnull %header.i) #6
  %call5 = tail call ptr @mmap(ptr noundef null, i64 noundef %1, i32 noundef 1, i32 noundef 2, i32 noundef %call, i64 noundef 0) #6
  %call8 = tail call i32 @close(i32 noundef %call) #6
  %cmp12 = icmp eq ptr %call5, inttoptr (i64 -1 to ptr)
  br i1 %cmp12, label %cleanup19, label %if.end14

if.then10.critedge:                               ; preds = %if.end7.i, %if.end, %lor.lhs.false4.i, %if.end.i
  %retval.0.i.ph = phi i32 [ 5, %if.end ], [ 7, %if.end.i ], [ 7, %lor.lhs.false4.i ], [ 6, %if.end7.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %header.i) #6
  %call8.c = tail call i32 @close(i32 noundef %call) #6
  br label %cleanup19

if.end14:                                         ; preds = %cond.false4
  %2 = load ptr, ptr @hlox_mapped_weights, align 8
  %tobool.not.i31 = icmp eq ptr %2, null
  br i1 %tobool.not.i31, label %hlox_unload_weights.exit, label %if.then.i

if.then.i:                                        ; preds = %if.end14
  %3 = load i64, ptr %file_bytes.i, align 8
  %call.i33 = tail call i32 @munmap(ptr noundef nonnull %2, i64 noundef %3) #6
  br label %hlox_unload_weights.exit

hlox_unload_weights.exit:                         ; preds = %if.end14, %if.then.i
  store ptr null, ptr @hlox_mapped_weights, align 8
  %4 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 32), align 8
  %cmp1540 = icmp sgt i64 %4, 0
  br i1 %cmp1540, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %hlox_unload_weights.exit
  %5 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 40), align 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %hlox_unload_weights.exit
  store ptr %call5, ptr @hlox_mapped_weights, align 8
  br label %cleanup19

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %n.041 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds nuw %struct.Weight, ptr %5, i64 %n.041
  %offset = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %6 = load i64, ptr %offset, align 8
  %add.ptr = getelementptr inbounds i8, ptr %call5, i64 %6
  %7 = load ptr, ptr %arrayidx, align 8
  store ptr %add.ptr, ptr %7, align 8
  %inc = add nuw nsw i64 %n.041, 1
  %exitcond.not = icmp eq i64 %inc, %4
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4

cleanup19:                                        ; preds = %entry, %for.cond.cleanup, %if.then10.critedge, %cond.false4, %cond.end
  %retval.1 = phi i32 [ 5, %cond.end ], [ 0, %for.cond.cleanup ], [ 2, %cond.false4 ], [ %retval.0.i.ph, %if.then10.critedge ], [ 5, %entry ]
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

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @bcmp(ptr captures(none), ptr captures(none), i64) local_unnamed_addr #5

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nofree "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #4 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #5 = { nocallback nofree nounwind willreturn memory(argmem: read) }
attributes #6 = { nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{!"llvm.loop.unroll.disable"}
