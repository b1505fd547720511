; Made by `make native` from cpu.c. Do not edit. 4ea2523e71a0f493
; ModuleID = 'python/hlox/_export/cpu.c'
source_filename = "python/hlox/_export/cpu.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Requirement = type { i64, i64, i64, i64 }

; Function Attrs: nounwind uwtable
define zeroext i1 @hlox_cpu_has(ptr noundef readonly captures(none) %wanted) local_unnamed_addr #0 {
entry:
  %registers = alloca [4 x i32], align 16
  %.compoundliteral = alloca %struct.Requirement, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %registers) #3
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 16 dereferenceable(16) %registers, i8 0, i64 16, i1 false)
  %0 = load i64, ptr %wanted, align 8
  %cmp.not = icmp eq i64 %0, -1
  br i1 %cmp.not, label %if.else, label %if.then

if.then:                                          ; preds = %entry
  %conv = trunc i64 %0 to i32
  %and.i = and i32 %conv, -2147483648
  %1 = tail call { i32, i32, i32, i32 } asm "  xchg$(q$|$)  $(%$|$)rbx,${1:q}\0A  cpuid\0A  xchg$(q$|$)  $(%$|$)rbx,${1:q}", "={ax},=r,={cx},={dx},0,~{dirflag},~{fpsr},~{flags}"(i32 range(i32 0, -2147483647) %and.i) #4, !srcloc !3
  %asmresult.i.i = extractvalue { i32, i32, i32, i32 } %1, 0
  %cmp.i = icmp eq i32 %asmresult.i.i, 0
  %cmp1.i = icmp ult i32 %asmresult.i.i, %conv
  %or.cond.i = or i1 %cmp.i, %cmp1.i
  br i1 %or.cond.i, label %if.end13, label %if.end.i

if.end.i:                                         ; preds = %if.then
  %arrayidx5 = getelementptr inbounds nuw i8, ptr %registers, i64 12
  %arrayidx4 = getelementptr inbounds nuw i8, ptr %registers, i64 8
  %arrayidx3 = getelementptr inbounds nuw i8, ptr %registers, i64 4
  %subleaf = getelementptr inbounds nuw i8, ptr %wanted, i64 8
  %2 = load i64, ptr %subleaf, align 8
  %conv2 = trunc i64 %2 to i32
  %3 = tail call { i32, i32, i32, i32 } asm "  xchg$(q$|$)  $(%$|$)rbx,${1:q}\0A  cpuid\0A  xchg$(q$|$)  $(%$|$)rbx,${1:q}", "={ax},=r,={cx},={dx},0,2,~{dirflag},~{fpsr},~{flags}"(i32 %conv, i32 %conv2) #4, !srcloc !4
  %asmresult.i = extractvalue { i32, i32, i32, i32 } %3, 0
  %asmresult2.i = extractvalue { i32, i32, i32, i32 } %3, 1
  %asmresult3.i = extractvalue { i32, i32, i32, i32 } %3, 2
  %asmresult4.i = extractvalue { i32, i32, i32, i32 } %3, 3
  store i32 %asmresult.i, ptr %registers, align 16
  store i32 %asmresult2.i, ptr %arrayidx3, align 4
  store i32 %asmresult3.i, ptr %arrayidx4, align 8
  store i32 %asmresult4.i, ptr %arrayidx5, align 4
  br label %if.end13

if.else:                                          ; preds = %entry
  store i64 1, ptr %.compoundliteral, align 8
  %subleaf7 = getelementptr inbounds nuw i8, ptr %.compoundliteral, i64 8
  store i64 0, ptr %subleaf7, align 8
  %register_number = getelementptr inbounds nuw i8, ptr %.compoundliteral, i64 16
  store i64 2, ptr %register_number, align 8
  %bits = getelementptr inbounds nuw i8, ptr %.compoundliteral, i64 24
  store i64 134217728, ptr %bits, align 8
  %call8 = call zeroext i1 @hlox_cpu_has(ptr noundef nonnull %.compoundliteral)
  br i1 %call8, label %if.then9, label %if.end13

if.then9:                                         ; preds = %if.else
  %arrayidx11 = getelementptr inbounds nuw i8, ptr %registers, i64 12
  %4 = tail call { i32, i32 } asm sideeffect "xgetbv", "={ax},={dx},{cx},~{dirflag},~{fpsr},~{flags}"(i32 0) #3, !srcloc !5
  %asmresult = extractvalue { i32, i32 } %4, 0
  %asmresult12 = extractvalue { i32, i32 } %4, 1
  store i32 %asmresult, ptr %registers, align 16
  store i32 %asmresult12, ptr %arrayidx11, align 4
  br label %if.end13

if.end13:                                         ; preds = %if.end.i, %if.then, %if.else, %if.then9
  %register_number14 = getelementptr inbounds nuw i8, ptr %wanted, i64 16
  %5 = load i64, ptr %register_number14, align 8
  %arrayidx15 = getelementptr inbounds i32, ptr %registers, i64 %5
  %6 = load i32, ptr %arrayidx15, align 4
  %conv16 = zext i32 %6 to i64
  %bits17 = getelementptr inbounds nuw i8, ptr %wanted, i64 24
  %7 = load i64, ptr %bits17, align 8
  %and = and i64 %7, %conv16
  %cmp19 = icmp eq i64 %and, %7
  call void @llvm.lifetime.end.p0(ptr nonnull %registers) #3
  ret i1 %cmp19
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #3 = { nounwind }
attributes #4 = { nounwind memory(none) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i64 2147616122, i64 2147616204, i64 2147616285}
!4 = !{i64 2147616878, i64 2147616960, i64 2147617041}
!5 = !{i64 646}
