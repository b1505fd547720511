; Made by `make native` from calls.c. Do not edit. 3496f30d2b933b57
; ModuleID = 'lowering/hlox_lowering/native/calls.c'
source_filename = "lowering/hlox_lowering/native/calls.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: nounwind uwtable
define range(i32 0, 4) i32 @hlox_call_c(ptr noundef writeonly captures(none) initializes((8, 16)) %context, ptr noundef readonly captures(none) %site, ptr noundef %buffers, i64 noundef %0) local_unnamed_addr #0 {
entry:
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %tmp.i = alloca i32, align 4
  %error = alloca ptr, align 8
  %operands = getelementptr inbounds nuw i8, ptr %site, i64 32
  %1 = load i64, ptr %operands, align 8
  %add.ptr = getelementptr inbounds ptr, ptr %buffers, i64 %1
  call void @llvm.lifetime.start.p0(ptr nonnull %error) #4
  store ptr null, ptr %error, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i)
  %stmxcsr.i = load i32, ptr %tmp.i, align 4
  %and.i = and i32 %stmxcsr.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i)
  %target = getelementptr inbounds nuw i8, ptr %site, i64 8
  %2 = load ptr, ptr %target, align 8
  %returns_tuple = getelementptr inbounds nuw i8, ptr %site, i64 48
  %3 = load i64, ptr %returns_tuple, align 8
  %tobool.not = icmp eq i64 %3, 0
  br i1 %tobool.not, label %cond.false, label %cond.end

cond.false:                                       ; preds = %entry
  %4 = load ptr, ptr %add.ptr, align 8
  br label %cond.end

cond.end:                                         ; preds = %entry, %cond.false
  %cond = phi ptr [ %4, %cond.false ], [ %add.ptr, %entry ]
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %5 = load ptr, ptr %data, align 8
  %size = getelementptr inbounds nuw i8, ptr %site, i64 24
  %6 = load i64, ptr %size, align 8
  call void %2(ptr noundef %cond, ptr noundef %buffers, ptr noundef %5, i64 noundef %6, ptr noundef nonnull %error) #4
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i32 %and.i, %and.i.i
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i

if.then.i:                                        ; preds = %cond.end
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i)
  %stmxcsr.i4.i = load i32, ptr %tmp.i3.i, align 4
  %and.i5.i = and i32 %stmxcsr.i4.i, 63
  %conv1.i.i = or disjoint i32 %and.i5.i, %and.i
  store i32 %conv1.i.i, ptr %tmp2.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %cond.end, %if.then.i
  %7 = load ptr, ptr %error, align 8
  %error2 = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %7, ptr %error2, align 8
  %tobool3.not = icmp eq ptr %7, null
  %cond4 = select i1 %tobool3.not, i32 0, i32 3
  call void @llvm.lifetime.end.p0(ptr nonnull %error) #4
  ret i32 %cond4
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable
define noundef i32 @hlox_call_fail(ptr noundef writeonly captures(none) initializes((8, 16)) %context, ptr noundef readonly captures(none) %site, ptr noundef readnone captures(none) %0, i64 noundef %1) local_unnamed_addr #2 {
entry:
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %2 = load ptr, ptr %data, align 8
  %error = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %2, ptr %error, align 8
  ret i32 3
}

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #3

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #4

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { nounwind memory(argmem: write) }
attributes #4 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
