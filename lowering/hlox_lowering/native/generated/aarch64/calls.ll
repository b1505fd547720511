; Made by `make native` from calls.c. Do not edit. 3496f30d2b933b57
; ModuleID = 'lowering/hlox_lowering/native/calls.c'
source_filename = "lowering/hlox_lowering/native/calls.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

; Function Attrs: nounwind uwtable
define range(i32 0, 4) i32 @hlox_call_c(ptr noundef writeonly captures(none) initializes((8, 16)) %context, ptr noundef readonly captures(none) %site, ptr noundef %buffers, i64 noundef %0) local_unnamed_addr #0 {
entry:
  %error = alloca ptr, align 8
  %operands = getelementptr inbounds nuw i8, ptr %site, i64 32
  %1 = load i64, ptr %operands, align 8
  %add.ptr = getelementptr inbounds ptr, ptr %buffers, i64 %1
  call void @llvm.lifetime.start.p0(ptr nonnull %error) #3
  store ptr null, ptr %error, align 8
  %2 = tail call i64 @llvm.read_volatile_register.i64(metadata !4)
  %target = getelementptr inbounds nuw i8, ptr %site, i64 8
  %3 = load ptr, ptr %target, align 8
  %returns_tuple = getelementptr inbounds nuw i8, ptr %site, i64 48
  %4 = load i64, ptr %returns_tuple, align 8
  %tobool.not = icmp eq i64 %4, 0
  br i1 %tobool.not, label %cond.false, label %cond.end

cond.false:                                       ; preds = %entry
  %5 = load ptr, ptr %add.ptr, align 8
  br label %cond.end

cond.end:                                         ; preds = %entry, %cond.false
  %cond = phi ptr [ %5, %cond.false ], [ %add.ptr, %entry ]
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %6 = load ptr, ptr %data, align 8
  %size = getelementptr inbounds nuw i8, ptr %site, i64 24
  %7 = load i64, ptr %size, align 8
  call void %3(ptr noundef %cond, ptr noundef %buffers, ptr noundef %6, i64 noundef %7, ptr noundef nonnull %error) #3
  %8 = call i64 @llvm.read_volatile_register.i64(metadata !4)
  %cmp.not.i = icmp eq i64 %8, %2
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i

if.then.i:                                        ; preds = %cond.end
  call void @llvm.write_register.i64(metadata !4, i64 %2)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %cond.end, %if.then.i
  %9 = load ptr, ptr %error, align 8
  %error2 = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %9, ptr %error2, align 8
  %tobool3.not = icmp eq ptr %9, null
  %cond4 = select i1 %tobool3.not, i32 0, i32 3
  call void @llvm.lifetime.end.p0(ptr nonnull %error) #3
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

; Function Attrs: nounwind
declare i64 @llvm.read_volatile_register.i64(metadata) #3

; Function Attrs: nocallback nounwind
declare void @llvm.write_register.i64(metadata, i64) #4

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #3 = { nounwind }
attributes #4 = { nocallback nounwind }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
!4 = !{!"fpcr"}
