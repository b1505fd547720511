; Made by `make native` from ffi.c. Do not edit. 00742cc495b200dd
; ModuleID = 'python/hlox/_runtime/ffi.c'
source_filename = "python/hlox/_runtime/ffi.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

%struct.XLA_FFI_CallFrame = type { i64, ptr, ptr, ptr, i32, %struct.XLA_FFI_Args, %struct.XLA_FFI_Rets, %struct.XLA_FFI_Attrs, ptr }
%struct.XLA_FFI_Args = type { i64, ptr, i64, ptr, ptr }
%struct.XLA_FFI_Rets = type { i64, ptr, i64, ptr, ptr }
%struct.XLA_FFI_Attrs = type { i64, ptr, i64, ptr, ptr, ptr }
%struct.XLA_FFI_Buffer = type { i64, ptr, i32, ptr, i64, ptr }
%struct.XLA_FFI_ByteSpan = type { ptr, i64 }
%union.Value = type { %struct.XLA_FFI_Attrs }
%struct.Buffer = type { i64, i64, ptr }
%struct.Attribute = type { ptr, i64, i64, i64, i64, ptr, i64 }

@.str = private unnamed_addr constant [60 x i8] c"%s is a target of XLA's FFI, which needs JAX_PLATFORMS=hlox\00", align 1
@with_our_futures.made = internal unnamed_addr global ptr null, align 8

; Function Attrs: nounwind uwtable
define i32 @hlox_call_ffi(ptr noundef %context, ptr noundef readonly captures(none) %site, ptr noundef readonly captures(none) %pointers, i64 noundef %0) local_unnamed_addr #0 {
entry:
  %frame = alloca %struct.XLA_FFI_CallFrame, align 8
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %1 = load ptr, ptr %data, align 8
  %2 = load ptr, ptr %context, align 8
  %tobool.not = icmp eq ptr %2, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %3 = load ptr, ptr %1, align 8
  %call1 = tail call i32 @hlox_raise(ptr noundef nonnull %context, ptr noundef nonnull @.str, ptr noundef %3, ptr noundef null) #7
  br label %cleanup

if.end:                                           ; preds = %entry
  %operands = getelementptr inbounds nuw i8, ptr %site, i64 32
  %4 = load i64, ptr %operands, align 8
  %results = getelementptr inbounds nuw i8, ptr %site, i64 40
  %5 = load i64, ptr %results, align 8
  %add = add nsw i64 %5, %4
  %add2 = add nsw i64 %add, 1
  %6 = tail call ptr @llvm.stacksave.p0()
  %vla = alloca %struct.XLA_FFI_Buffer, i64 %add2, align 8
  %vla3 = alloca i32, i64 %add2, align 4
  %vla4 = alloca i32, i64 %add2, align 4
  %vla5 = alloca ptr, i64 %add2, align 8
  %cmp173 = icmp sgt i64 %add, 0
  br i1 %cmp173, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %if.end
  %buffers = getelementptr inbounds nuw i8, ptr %1, i64 8
  %.pre = load ptr, ptr %buffers, align 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %if.end
  %attribute_count = getelementptr inbounds nuw i8, ptr %1, i64 24
  %7 = load i64, ptr %attribute_count, align 8
  %vla16 = alloca i32, i64 %7, align 4
  %vla17 = alloca %struct.XLA_FFI_ByteSpan, i64 %7, align 8
  %vla18 = alloca ptr, i64 %7, align 8
  %vla19 = alloca %union.Value, i64 %7, align 8
  %vla20 = alloca ptr, i64 %7, align 8
  %cmp23175 = icmp sgt i64 %7, 0
  br i1 %cmp23175, label %for.body26.lr.ph, label %for.cond.cleanup25

for.body26.lr.ph:                                 ; preds = %for.cond.cleanup
  %attributes = getelementptr inbounds nuw i8, ptr %1, i64 16
  %.pre178 = load ptr, ptr %attributes, align 8
  br label %for.body26

for.body:                                         ; preds = %for.body.lr.ph, %for.body
  %n.0174 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.body ]
  %arrayidx = getelementptr inbounds nuw %struct.Buffer, ptr %.pre, i64 %n.0174
  %arrayidx6 = getelementptr inbounds nuw %struct.XLA_FFI_Buffer, ptr %vla, i64 %n.0174
  %8 = load i64, ptr %arrayidx, align 8
  %conv = trunc i64 %8 to i32
  %arrayidx9 = getelementptr inbounds nuw ptr, ptr %pointers, i64 %n.0174
  %9 = load ptr, ptr %arrayidx9, align 8
  %rank10 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %10 = load i64, ptr %rank10, align 8
  %dims11 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %11 = load ptr, ptr %dims11, align 8
  store i64 48, ptr %arrayidx6, align 8
  %.compoundliteral.sroa.2.0.arrayidx6.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx6, i64 8
  store ptr null, ptr %.compoundliteral.sroa.2.0.arrayidx6.sroa_idx, align 8
  %.compoundliteral.sroa.3.0.arrayidx6.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx6, i64 16
  store i32 %conv, ptr %.compoundliteral.sroa.3.0.arrayidx6.sroa_idx, align 8
  %.compoundliteral.sroa.4.0.arrayidx6.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx6, i64 20
  store i32 0, ptr %.compoundliteral.sroa.4.0.arrayidx6.sroa_idx, align 4
  %.compoundliteral.sroa.5.0.arrayidx6.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx6, i64 24
  store ptr %9, ptr %.compoundliteral.sroa.5.0.arrayidx6.sroa_idx, align 8
  %.compoundliteral.sroa.6.0.arrayidx6.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx6, i64 32
  store i64 %10, ptr %.compoundliteral.sroa.6.0.arrayidx6.sroa_idx, align 8
  %.compoundliteral.sroa.7.0.arrayidx6.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx6, i64 40
  store ptr %11, ptr %.compoundliteral.sroa.7.0.arrayidx6.sroa_idx, align 8
  %arrayidx13 = getelementptr inbounds nuw ptr, ptr %vla5, i64 %n.0174
  store ptr %arrayidx6, ptr %arrayidx13, align 8
  %arrayidx14 = getelementptr inbounds nuw i32, ptr %vla3, i64 %n.0174
  store i32 1, ptr %arrayidx14, align 4
  %arrayidx15 = getelementptr inbounds nuw i32, ptr %vla4, i64 %n.0174
  store i32 1, ptr %arrayidx15, align 4
  %inc = add nuw nsw i64 %n.0174, 1
  %exitcond.not = icmp eq i64 %inc, %add
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4

for.cond.cleanup25:                               ; preds = %sw.epilog, %for.cond.cleanup
  call void @llvm.lifetime.start.p0(ptr nonnull %frame) #7
  store i64 168, ptr %frame, align 8
  %extension_start73 = getelementptr inbounds nuw i8, ptr %frame, i64 8
  store ptr null, ptr %extension_start73, align 8
  %api = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %api74 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %12 = load ptr, ptr %api74, align 8
  %atomic-load.i = load atomic ptr, ptr @with_our_futures.made seq_cst, align 8
  %tobool.not.i = icmp eq ptr %atomic-load.i, null
  br i1 %tobool.not.i, label %if.then.i, label %with_our_futures.exit

if.then.i:                                        ; preds = %for.cond.cleanup25
  %call.i = call noalias dereferenceable_or_null(704) ptr @calloc(i64 noundef 1, i64 noundef 704) #11
  %13 = load i64, ptr %12, align 8
  %spec.select.i = call i64 @llvm.umin.i64(i64 %13, i64 704)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %call.i, ptr nonnull readonly align 8 %12, i64 %spec.select.i, i1 false)
  %XLA_FFI_Future_Create.i = getelementptr inbounds nuw i8, ptr %call.i, i64 152
  store ptr @create_future, ptr %XLA_FFI_Future_Create.i, align 8
  %XLA_FFI_Future_SetAvailable.i = getelementptr inbounds nuw i8, ptr %call.i, i64 160
  store ptr @set_available, ptr %XLA_FFI_Future_SetAvailable.i, align 8
  %XLA_FFI_Future_SetError.i = getelementptr inbounds nuw i8, ptr %call.i, i64 168
  store ptr @set_error, ptr %XLA_FFI_Future_SetError.i, align 8
  store atomic ptr %call.i, ptr @with_our_futures.made seq_cst, align 8
  br label %with_our_futures.exit

with_our_futures.exit:                            ; preds = %for.cond.cleanup25, %if.then.i
  %ours.0.i = phi ptr [ %atomic-load.i, %for.cond.cleanup25 ], [ %call.i, %if.then.i ]
  store ptr %ours.0.i, ptr %api, align 8
  %ctx = getelementptr inbounds nuw i8, ptr %frame, i64 24
  %ctx76 = getelementptr inbounds nuw i8, ptr %2, i64 24
  %14 = load ptr, ptr %ctx76, align 8
  store ptr %14, ptr %ctx, align 8
  %stage = getelementptr inbounds nuw i8, ptr %frame, i64 32
  store i32 3, ptr %stage, align 8
  %15 = getelementptr inbounds nuw i8, ptr %frame, i64 36
  store i32 0, ptr %15, align 4
  %args = getelementptr inbounds nuw i8, ptr %frame, i64 40
  store i64 40, ptr %args, align 8
  %extension_start78 = getelementptr inbounds nuw i8, ptr %frame, i64 48
  store ptr null, ptr %extension_start78, align 8
  %size79 = getelementptr inbounds nuw i8, ptr %frame, i64 56
  %16 = load i64, ptr %operands, align 8
  store i64 %16, ptr %size79, align 8
  %types81 = getelementptr inbounds nuw i8, ptr %frame, i64 64
  store ptr %vla3, ptr %types81, align 8
  %args82 = getelementptr inbounds nuw i8, ptr %frame, i64 72
  store ptr %vla5, ptr %args82, align 8
  %rets = getelementptr inbounds nuw i8, ptr %frame, i64 80
  store i64 40, ptr %rets, align 8
  %extension_start84 = getelementptr inbounds nuw i8, ptr %frame, i64 88
  store ptr null, ptr %extension_start84, align 8
  %size85 = getelementptr inbounds nuw i8, ptr %frame, i64 96
  %17 = load i64, ptr %results, align 8
  store i64 %17, ptr %size85, align 8
  %types87 = getelementptr inbounds nuw i8, ptr %frame, i64 104
  store ptr %vla4, ptr %types87, align 8
  %rets88 = getelementptr inbounds nuw i8, ptr %frame, i64 112
  %add.ptr90 = getelementptr inbounds ptr, ptr %vla5, i64 %16
  store ptr %add.ptr90, ptr %rets88, align 8
  %attrs91 = getelementptr inbounds nuw i8, ptr %frame, i64 120
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(48) %attrs91, ptr noundef nonnull align 8 dereferenceable(48) %vla19, i64 48, i1 false)
  %future = getelementptr inbounds nuw i8, ptr %frame, i64 168
  store ptr null, ptr %future, align 8
  %18 = call i64 @llvm.read_volatile_register.i64(metadata !7)
  %target = getelementptr inbounds nuw i8, ptr %site, i64 8
  %19 = load ptr, ptr %target, align 8
  %call94 = call ptr %19(ptr noundef nonnull %frame) #7
  %error = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %call94, ptr %error, align 8
  %20 = call i64 @llvm.read_volatile_register.i64(metadata !7)
  %cmp.not.i = icmp eq i64 %20, %18
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i170

if.then.i170:                                     ; preds = %with_our_futures.exit
  call void @llvm.write_register.i64(metadata !7, i64 %18)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %with_our_futures.exit, %if.then.i170
  %21 = load ptr, ptr %error, align 8
  %tobool97 = icmp eq ptr %21, null
  %22 = load ptr, ptr %future, align 8
  %tobool99 = icmp ne ptr %22, null
  %or.cond = select i1 %tobool97, i1 %tobool99, i1 false
  br i1 %or.cond, label %while.cond.i, label %if.end104

for.body26:                                       ; preds = %for.body26.lr.ph, %sw.epilog
  %n21.0176 = phi i64 [ 0, %for.body26.lr.ph ], [ %inc70, %sw.epilog ]
  %arrayidx28 = getelementptr inbounds nuw %struct.Attribute, ptr %.pre178, i64 %n21.0176
  %first_child = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 48
  %23 = load i64, ptr %first_child, align 8
  %arrayidx29 = getelementptr inbounds nuw %struct.XLA_FFI_ByteSpan, ptr %vla17, i64 %n21.0176
  %24 = load ptr, ptr %arrayidx28, align 8
  %name_size = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 8
  %25 = load i64, ptr %name_size, align 8
  store ptr %24, ptr %arrayidx29, align 8
  %.compoundliteral30.sroa.2.0.arrayidx29.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx29, i64 8
  store i64 %25, ptr %.compoundliteral30.sroa.2.0.arrayidx29.sroa_idx, align 8
  %arrayidx33 = getelementptr inbounds nuw ptr, ptr %vla18, i64 %n21.0176
  store ptr %arrayidx29, ptr %arrayidx33, align 8
  %arrayidx34 = getelementptr inbounds nuw %union.Value, ptr %vla19, i64 %n21.0176
  %arrayidx35 = getelementptr inbounds nuw ptr, ptr %vla20, i64 %n21.0176
  store ptr %arrayidx34, ptr %arrayidx35, align 8
  %type = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 16
  %26 = load i64, ptr %type, align 8
  %conv36 = trunc i64 %26 to i32
  %arrayidx37 = getelementptr inbounds nuw i32, ptr %vla16, i64 %n21.0176
  store i32 %conv36, ptr %arrayidx37, align 4
  switch i32 %conv36, label %sw.epilog [
    i32 3, label %sw.bb
    i32 1, label %sw.bb44
    i32 4, label %sw.bb53
    i32 2, label %sw.bb60
  ]

sw.bb:                                            ; preds = %for.body26
  %dtype41 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 24
  %27 = load i64, ptr %dtype41, align 8
  %conv42 = trunc i64 %27 to i32
  %data43 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 40
  %28 = load ptr, ptr %data43, align 8
  store i32 %conv42, ptr %arrayidx34, align 8
  %.compoundliteral39.sroa.2.0.arrayidx38.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 4
  store i32 0, ptr %.compoundliteral39.sroa.2.0.arrayidx38.sroa_idx, align 4
  %.compoundliteral39.sroa.3.0.arrayidx38.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 8
  store ptr %28, ptr %.compoundliteral39.sroa.3.0.arrayidx38.sroa_idx, align 8
  br label %sw.epilog

sw.bb44:                                          ; preds = %for.body26
  %dtype48 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 24
  %29 = load i64, ptr %dtype48, align 8
  %conv49 = trunc i64 %29 to i32
  %size50 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 32
  %30 = load i64, ptr %size50, align 8
  %data52 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 40
  %31 = load ptr, ptr %data52, align 8
  store i32 %conv49, ptr %arrayidx34, align 8
  %.compoundliteral46.sroa.2.0.arrayidx45.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 4
  store i32 0, ptr %.compoundliteral46.sroa.2.0.arrayidx45.sroa_idx, align 4
  %.compoundliteral46.sroa.3.0.arrayidx45.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 8
  store i64 %30, ptr %.compoundliteral46.sroa.3.0.arrayidx45.sroa_idx, align 8
  %.compoundliteral46.sroa.4.0.arrayidx45.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 16
  store ptr %31, ptr %.compoundliteral46.sroa.4.0.arrayidx45.sroa_idx, align 8
  br label %sw.epilog

sw.bb53:                                          ; preds = %for.body26
  %data57 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 40
  %32 = load ptr, ptr %data57, align 8
  %size59 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 32
  %33 = load i64, ptr %size59, align 8
  store ptr %32, ptr %arrayidx34, align 8
  %.compoundliteral55.sroa.2.0.arrayidx54.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 8
  store i64 %33, ptr %.compoundliteral55.sroa.2.0.arrayidx54.sroa_idx, align 8
  br label %sw.epilog

sw.bb60:                                          ; preds = %for.body26
  %size66 = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 32
  %34 = load i64, ptr %size66, align 8
  %add.ptr = getelementptr inbounds i32, ptr %vla16, i64 %23
  %add.ptr67 = getelementptr inbounds ptr, ptr %vla18, i64 %23
  %add.ptr68 = getelementptr inbounds ptr, ptr %vla20, i64 %23
  store i64 48, ptr %arrayidx34, align 8
  %.compoundliteral62.sroa.2.0.arrayidx61.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 8
  store ptr null, ptr %.compoundliteral62.sroa.2.0.arrayidx61.sroa_idx, align 8
  %.compoundliteral62.sroa.3.0.arrayidx61.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 16
  store i64 %34, ptr %.compoundliteral62.sroa.3.0.arrayidx61.sroa_idx, align 8
  %.compoundliteral62.sroa.4.0.arrayidx61.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 24
  store ptr %add.ptr, ptr %.compoundliteral62.sroa.4.0.arrayidx61.sroa_idx, align 8
  %.compoundliteral62.sroa.5.0.arrayidx61.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 32
  store ptr %add.ptr67, ptr %.compoundliteral62.sroa.5.0.arrayidx61.sroa_idx, align 8
  %.compoundliteral62.sroa.6.0.arrayidx61.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx34, i64 40
  store ptr %add.ptr68, ptr %.compoundliteral62.sroa.6.0.arrayidx61.sroa_idx, align 8
  br label %sw.epilog

sw.epilog:                                        ; preds = %sw.bb60, %for.body26, %sw.bb53, %sw.bb44, %sw.bb
  %inc70 = add nuw nsw i64 %n21.0176, 1
  %exitcond177.not = icmp eq i64 %inc70, %7
  br i1 %exitcond177.not, label %for.cond.cleanup25, label %for.body26, !llvm.loop !8

while.cond.i:                                     ; preds = %hlox_set_float_mode.exit, %while.cond.i
  %call.i171 = call i32 @sem_wait(ptr noundef nonnull %22) #7
  %tobool.not.i172 = icmp eq i32 %call.i171, 0
  br i1 %tobool.not.i172, label %await.exit, label %while.cond.i, !llvm.loop !9

await.exit:                                       ; preds = %while.cond.i
  %error1.i = getelementptr inbounds nuw i8, ptr %22, i64 32
  %35 = load ptr, ptr %error1.i, align 8
  call void @free(ptr noundef nonnull %22) #7
  store ptr %35, ptr %error, align 8
  br label %if.end104

if.end104:                                        ; preds = %await.exit, %hlox_set_float_mode.exit
  %36 = phi ptr [ %35, %await.exit ], [ %21, %hlox_set_float_mode.exit ]
  %tobool106.not = icmp eq ptr %36, null
  %cond = select i1 %tobool106.not, i32 0, i32 2
  call void @llvm.lifetime.end.p0(ptr nonnull %frame) #7
  call void @llvm.stackrestore.p0(ptr %6)
  br label %cleanup

cleanup:                                          ; preds = %if.end104, %if.then
  %retval.0 = phi i32 [ %cond, %if.end104 ], [ %call1, %if.then ]
  ret i32 %retval.0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

declare i32 @hlox_raise(ptr noundef, ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare ptr @llvm.stacksave.p0() #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #4

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) #3

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #5

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @create_future(ptr noundef writeonly captures(none) initializes((16, 24)) %args) #0 {
entry:
  %call = tail call noalias dereferenceable_or_null(40) ptr @calloc(i64 noundef 1, i64 noundef 40) #11
  %future = getelementptr inbounds nuw i8, ptr %args, i64 16
  store ptr %call, ptr %future, align 8
  %call2 = tail call i32 @sem_init(ptr noundef %call, i32 noundef 0, i32 noundef 0) #7
  ret ptr null
}

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @set_available(ptr noundef readonly captures(none) %args) #0 {
entry:
  %future = getelementptr inbounds nuw i8, ptr %args, i64 16
  %0 = load ptr, ptr %future, align 8
  %call = tail call i32 @sem_post(ptr noundef %0) #7
  ret ptr null
}

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @set_error(ptr noundef readonly captures(none) %args) #0 {
entry:
  %error = getelementptr inbounds nuw i8, ptr %args, i64 24
  %0 = load ptr, ptr %error, align 8
  %future = getelementptr inbounds nuw i8, ptr %args, i64 16
  %1 = load ptr, ptr %future, align 8
  %error1 = getelementptr inbounds nuw i8, ptr %1, i64 32
  store ptr %0, ptr %error1, align 8
  %2 = load ptr, ptr %future, align 8
  %call = tail call i32 @sem_post(ptr noundef %2) #7
  ret ptr null
}

; Function Attrs: nounwind
declare i32 @sem_init(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i32 @sem_post(ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i64 @llvm.read_volatile_register.i64(metadata) #7

; Function Attrs: nocallback nounwind
declare void @llvm.write_register.i64(metadata, i64) #8

declare i32 @sem_wait(ptr noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #9

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #10

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #6 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #7 = { nounwind }
attributes #8 = { nocallback nounwind }
attributes #9 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #10 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #11 = { nounwind allocsize(0,1) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{!"llvm.loop.unroll.disable"}
!7 = !{!"fpcr"}
!8 = distinct !{!8, !5, !6}
!9 = distinct !{!9, !5, !6}
