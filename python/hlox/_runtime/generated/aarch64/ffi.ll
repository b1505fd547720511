; Made by `make native` from ffi.c. Do not edit. 6003cc369289f95b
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

@with_our_futures.made = internal unnamed_addr global ptr null, align 8

; Function Attrs: nounwind uwtable
define range(i32 0, 3) i32 @hlox_call_ffi(ptr noundef captures(none) %context, ptr noundef readonly captures(none) %site, ptr noundef readonly captures(none) %pointers, i64 noundef %0) local_unnamed_addr #0 {
entry:
  %frame = alloca %struct.XLA_FFI_CallFrame, align 8
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %1 = load ptr, ptr %data, align 8
  %2 = load ptr, ptr %context, align 8
  %operands = getelementptr inbounds nuw i8, ptr %site, i64 32
  %3 = load i64, ptr %operands, align 8
  %results = getelementptr inbounds nuw i8, ptr %site, i64 40
  %4 = load i64, ptr %results, align 8
  %add = add nsw i64 %4, %3
  %add1 = add nsw i64 %add, 1
  %vla = alloca %struct.XLA_FFI_Buffer, i64 %add1, align 8
  %vla2 = alloca i32, i64 %add1, align 4
  %vla3 = alloca i32, i64 %add1, align 4
  %vla4 = alloca ptr, i64 %add1, align 8
  %cmp163 = icmp sgt i64 %add, 0
  br i1 %cmp163, label %for.body.preheader, label %for.cond.cleanup

for.body.preheader:                               ; preds = %entry
  %.pre = load ptr, ptr %1, align 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %for.body, %entry
  %attribute_count = getelementptr inbounds nuw i8, ptr %1, i64 16
  %5 = load i64, ptr %attribute_count, align 8
  %vla15 = alloca i32, i64 %5, align 4
  %vla16 = alloca %struct.XLA_FFI_ByteSpan, i64 %5, align 8
  %vla17 = alloca ptr, i64 %5, align 8
  %vla18 = alloca %union.Value, i64 %5, align 8
  %vla19 = alloca ptr, i64 %5, align 8
  %cmp22165 = icmp sgt i64 %5, 0
  br i1 %cmp22165, label %for.body25.lr.ph, label %for.cond.cleanup24

for.body25.lr.ph:                                 ; preds = %for.cond.cleanup
  %attributes = getelementptr inbounds nuw i8, ptr %1, i64 8
  %.pre168 = load ptr, ptr %attributes, align 8
  br label %for.body25

for.body:                                         ; preds = %for.body.preheader, %for.body
  %n.0164 = phi i64 [ %inc, %for.body ], [ 0, %for.body.preheader ]
  %arrayidx = getelementptr inbounds nuw %struct.Buffer, ptr %.pre, i64 %n.0164
  %arrayidx5 = getelementptr inbounds nuw %struct.XLA_FFI_Buffer, ptr %vla, i64 %n.0164
  %6 = load i64, ptr %arrayidx, align 8
  %conv = trunc i64 %6 to i32
  %arrayidx8 = getelementptr inbounds nuw ptr, ptr %pointers, i64 %n.0164
  %7 = load ptr, ptr %arrayidx8, align 8
  %rank9 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %8 = load i64, ptr %rank9, align 8
  %dims10 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %9 = load ptr, ptr %dims10, align 8
  store i64 48, ptr %arrayidx5, align 8
  %.compoundliteral.sroa.2.0.arrayidx5.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx5, i64 8
  store ptr null, ptr %.compoundliteral.sroa.2.0.arrayidx5.sroa_idx, align 8
  %.compoundliteral.sroa.3.0.arrayidx5.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx5, i64 16
  store i32 %conv, ptr %.compoundliteral.sroa.3.0.arrayidx5.sroa_idx, align 8
  %.compoundliteral.sroa.4.0.arrayidx5.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx5, i64 20
  store i32 0, ptr %.compoundliteral.sroa.4.0.arrayidx5.sroa_idx, align 4
  %.compoundliteral.sroa.5.0.arrayidx5.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx5, i64 24
  store ptr %7, ptr %.compoundliteral.sroa.5.0.arrayidx5.sroa_idx, align 8
  %.compoundliteral.sroa.6.0.arrayidx5.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx5, i64 32
  store i64 %8, ptr %.compoundliteral.sroa.6.0.arrayidx5.sroa_idx, align 8
  %.compoundliteral.sroa.7.0.arrayidx5.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx5, i64 40
  store ptr %9, ptr %.compoundliteral.sroa.7.0.arrayidx5.sroa_idx, align 8
  %arrayidx12 = getelementptr inbounds nuw ptr, ptr %vla4, i64 %n.0164
  store ptr %arrayidx5, ptr %arrayidx12, align 8
  %arrayidx13 = getelementptr inbounds nuw i32, ptr %vla2, i64 %n.0164
  store i32 1, ptr %arrayidx13, align 4
  %arrayidx14 = getelementptr inbounds nuw i32, ptr %vla3, i64 %n.0164
  store i32 1, ptr %arrayidx14, align 4
  %inc = add nuw nsw i64 %n.0164, 1
  %exitcond.not = icmp eq i64 %inc, %add
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !4

for.cond.cleanup24:                               ; preds = %sw.epilog, %for.cond.cleanup
  call void @llvm.lifetime.start.p0(ptr nonnull %frame) #5
  store i64 168, ptr %frame, align 8
  %extension_start71 = getelementptr inbounds nuw i8, ptr %frame, i64 8
  store ptr null, ptr %extension_start71, align 8
  %api = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %api72 = getelementptr inbounds nuw i8, ptr %2, i64 16
  %10 = load ptr, ptr %api72, align 8
  %atomic-load.i = load atomic ptr, ptr @with_our_futures.made seq_cst, align 8
  %tobool.not.i = icmp eq ptr %atomic-load.i, null
  br i1 %tobool.not.i, label %if.then.i, label %with_our_futures.exit

if.then.i:                                        ; preds = %for.cond.cleanup24
  %call.i = call noalias dereferenceable_or_null(704) ptr @calloc(i64 noundef 1, i64 noundef 704) #10
  %11 = load i64, ptr %10, align 8
  %spec.select.i = call i64 @llvm.umin.i64(i64 %11, i64 704)
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %call.i, ptr nonnull readonly align 8 %10, i64 %spec.select.i, i1 false)
  %XLA_FFI_Future_Create.i = getelementptr inbounds nuw i8, ptr %call.i, i64 152
  store ptr @create_future, ptr %XLA_FFI_Future_Create.i, align 8
  %XLA_FFI_Future_SetAvailable.i = getelementptr inbounds nuw i8, ptr %call.i, i64 160
  store ptr @set_available, ptr %XLA_FFI_Future_SetAvailable.i, align 8
  %XLA_FFI_Future_SetError.i = getelementptr inbounds nuw i8, ptr %call.i, i64 168
  store ptr @set_error, ptr %XLA_FFI_Future_SetError.i, align 8
  store atomic ptr %call.i, ptr @with_our_futures.made seq_cst, align 8
  br label %with_our_futures.exit

with_our_futures.exit:                            ; preds = %for.cond.cleanup24, %if.then.i
  %ours.0.i = phi ptr [ %atomic-load.i, %for.cond.cleanup24 ], [ %call.i, %if.then.i ]
  store ptr %ours.0.i, ptr %api, align 8
  %ctx = getelementptr inbounds nuw i8, ptr %frame, i64 24
  %ctx74 = getelementptr inbounds nuw i8, ptr %2, i64 24
  %12 = load ptr, ptr %ctx74, align 8
  store ptr %12, ptr %ctx, align 8
  %stage = getelementptr inbounds nuw i8, ptr %frame, i64 32
  store i32 3, ptr %stage, align 8
  %13 = getelementptr inbounds nuw i8, ptr %frame, i64 36
  store i32 0, ptr %13, align 4
  %args = getelementptr inbounds nuw i8, ptr %frame, i64 40
  store i64 40, ptr %args, align 8
  %extension_start76 = getelementptr inbounds nuw i8, ptr %frame, i64 48
  store ptr null, ptr %extension_start76, align 8
  %size77 = getelementptr inbounds nuw i8, ptr %frame, i64 56
  %14 = load i64, ptr %operands, align 8
  store i64 %14, ptr %size77, align 8
  %types79 = getelementptr inbounds nuw i8, ptr %frame, i64 64
  store ptr %vla2, ptr %types79, align 8
  %args80 = getelementptr inbounds nuw i8, ptr %frame, i64 72
  store ptr %vla4, ptr %args80, align 8
  %rets = getelementptr inbounds nuw i8, ptr %frame, i64 80
  store i64 40, ptr %rets, align 8
  %extension_start82 = getelementptr inbounds nuw i8, ptr %frame, i64 88
  store ptr null, ptr %extension_start82, align 8
  %size83 = getelementptr inbounds nuw i8, ptr %frame, i64 96
  %15 = load i64, ptr %results, align 8
  store i64 %15, ptr %size83, align 8
  %types85 = getelementptr inbounds nuw i8, ptr %frame, i64 104
  store ptr %vla3, ptr %types85, align 8
  %rets86 = getelementptr inbounds nuw i8, ptr %frame, i64 112
  %add.ptr88 = getelementptr inbounds ptr, ptr %vla4, i64 %14
  store ptr %add.ptr88, ptr %rets86, align 8
  %attrs89 = getelementptr inbounds nuw i8, ptr %frame, i64 120
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(48) %attrs89, ptr noundef nonnull align 8 dereferenceable(48) %vla18, i64 48, i1 false)
  %future = getelementptr inbounds nuw i8, ptr %frame, i64 168
  store ptr null, ptr %future, align 8
  %16 = call i64 @llvm.read_volatile_register.i64(metadata !7)
  %target = getelementptr inbounds nuw i8, ptr %site, i64 8
  %17 = load ptr, ptr %target, align 8
  %call92 = call ptr %17(ptr noundef nonnull %frame) #5
  %error = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %call92, ptr %error, align 8
  %18 = call i64 @llvm.read_volatile_register.i64(metadata !7)
  %cmp.not.i = icmp eq i64 %18, %16
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i160

if.then.i160:                                     ; preds = %with_our_futures.exit
  call void @llvm.write_register.i64(metadata !7, i64 %16)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %with_our_futures.exit, %if.then.i160
  %19 = load ptr, ptr %error, align 8
  %tobool = icmp eq ptr %19, null
  %20 = load ptr, ptr %future, align 8
  %tobool96 = icmp ne ptr %20, null
  %or.cond = select i1 %tobool, i1 %tobool96, i1 false
  br i1 %or.cond, label %while.cond.i, label %if.end

for.body25:                                       ; preds = %for.body25.lr.ph, %sw.epilog
  %n20.0166 = phi i64 [ 0, %for.body25.lr.ph ], [ %inc68, %sw.epilog ]
  %arrayidx27 = getelementptr inbounds nuw %struct.Attribute, ptr %.pre168, i64 %n20.0166
  %first_child = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 48
  %21 = load i64, ptr %first_child, align 8
  %arrayidx28 = getelementptr inbounds nuw %struct.XLA_FFI_ByteSpan, ptr %vla16, i64 %n20.0166
  %22 = load ptr, ptr %arrayidx27, align 8
  %name_size = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 8
  %23 = load i64, ptr %name_size, align 8
  store ptr %22, ptr %arrayidx28, align 8
  %.compoundliteral29.sroa.2.0.arrayidx28.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx28, i64 8
  store i64 %23, ptr %.compoundliteral29.sroa.2.0.arrayidx28.sroa_idx, align 8
  %arrayidx31 = getelementptr inbounds nuw ptr, ptr %vla17, i64 %n20.0166
  store ptr %arrayidx28, ptr %arrayidx31, align 8
  %arrayidx32 = getelementptr inbounds nuw %union.Value, ptr %vla18, i64 %n20.0166
  %arrayidx33 = getelementptr inbounds nuw ptr, ptr %vla19, i64 %n20.0166
  store ptr %arrayidx32, ptr %arrayidx33, align 8
  %type = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 16
  %24 = load i64, ptr %type, align 8
  %conv34 = trunc i64 %24 to i32
  %arrayidx35 = getelementptr inbounds nuw i32, ptr %vla15, i64 %n20.0166
  store i32 %conv34, ptr %arrayidx35, align 4
  switch i32 %conv34, label %sw.epilog [
    i32 3, label %sw.bb
    i32 1, label %sw.bb42
    i32 4, label %sw.bb51
    i32 2, label %sw.bb58
  ]

sw.bb:                                            ; preds = %for.body25
  %dtype39 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 24
  %25 = load i64, ptr %dtype39, align 8
  %conv40 = trunc i64 %25 to i32
  %data41 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 40
  %26 = load ptr, ptr %data41, align 8
  store i32 %conv40, ptr %arrayidx32, align 8
  %.compoundliteral37.sroa.2.0.arrayidx36.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 4
  store i32 0, ptr %.compoundliteral37.sroa.2.0.arrayidx36.sroa_idx, align 4
  %.compoundliteral37.sroa.3.0.arrayidx36.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 8
  store ptr %26, ptr %.compoundliteral37.sroa.3.0.arrayidx36.sroa_idx, align 8
  br label %sw.epilog

sw.bb42:                                          ; preds = %for.body25
  %dtype46 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 24
  %27 = load i64, ptr %dtype46, align 8
  %conv47 = trunc i64 %27 to i32
  %size48 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 32
  %28 = load i64, ptr %size48, align 8
  %data50 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 40
  %29 = load ptr, ptr %data50, align 8
  store i32 %conv47, ptr %arrayidx32, align 8
  %.compoundliteral44.sroa.2.0.arrayidx43.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 4
  store i32 0, ptr %.compoundliteral44.sroa.2.0.arrayidx43.sroa_idx, align 4
  %.compoundliteral44.sroa.3.0.arrayidx43.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 8
  store i64 %28, ptr %.compoundliteral44.sroa.3.0.arrayidx43.sroa_idx, align 8
  %.compoundliteral44.sroa.4.0.arrayidx43.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 16
  store ptr %29, ptr %.compoundliteral44.sroa.4.0.arrayidx43.sroa_idx, align 8
  br label %sw.epilog

sw.bb51:                                          ; preds = %for.body25
  %data55 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 40
  %30 = load ptr, ptr %data55, align 8
  %size57 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 32
  %31 = load i64, ptr %size57, align 8
  store ptr %30, ptr %arrayidx32, align 8
  %.compoundliteral53.sroa.2.0.arrayidx52.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 8
  store i64 %31, ptr %.compoundliteral53.sroa.2.0.arrayidx52.sroa_idx, align 8
  br label %sw.epilog

sw.bb58:                                          ; preds = %for.body25
  %size64 = getelementptr inbounds nuw i8, ptr %arrayidx27, i64 32
  %32 = load i64, ptr %size64, align 8
  %add.ptr = getelementptr inbounds i32, ptr %vla15, i64 %21
  %add.ptr65 = getelementptr inbounds ptr, ptr %vla17, i64 %21
  %add.ptr66 = getelementptr inbounds ptr, ptr %vla19, i64 %21
  store i64 48, ptr %arrayidx32, align 8
  %.compoundliteral60.sroa.2.0.arrayidx59.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 8
  store ptr null, ptr %.compoundliteral60.sroa.2.0.arrayidx59.sroa_idx, align 8
  %.compoundliteral60.sroa.3.0.arrayidx59.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 16
  store i64 %32, ptr %.compoundliteral60.sroa.3.0.arrayidx59.sroa_idx, align 8
  %.compoundliteral60.sroa.4.0.arrayidx59.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 24
  store ptr %add.ptr, ptr %.compoundliteral60.sroa.4.0.arrayidx59.sroa_idx, align 8
  %.compoundliteral60.sroa.5.0.arrayidx59.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 32
  store ptr %add.ptr65, ptr %.compoundliteral60.sroa.5.0.arrayidx59.sroa_idx, align 8
  %.compoundliteral60.sroa.6.0.arrayidx59.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx32, i64 40
  store ptr %add.ptr66, ptr %.compoundliteral60.sroa.6.0.arrayidx59.sroa_idx, align 8
  br label %sw.epilog

sw.epilog:                                        ; preds = %sw.bb58, %for.body25, %sw.bb51, %sw.bb42, %sw.bb
  %inc68 = add nuw nsw i64 %n20.0166, 1
  %exitcond167.not = icmp eq i64 %inc68, %5
  br i1 %exitcond167.not, label %for.cond.cleanup24, label %for.body25, !llvm.loop !8

while.cond.i:                                     ; preds = %hlox_set_float_mode.exit, %while.cond.i
  %call.i161 = call i32 @sem_wait(ptr noundef nonnull %20) #5
  %tobool.not.i162 = icmp eq i32 %call.i161, 0
  br i1 %tobool.not.i162, label %await.exit, label %while.cond.i, !llvm.loop !9

await.exit:                                       ; preds = %while.cond.i
  %error1.i = getelementptr inbounds nuw i8, ptr %20, i64 32
  %33 = load ptr, ptr %error1.i, align 8
  call void @free(ptr noundef nonnull %20) #5
  store ptr %33, ptr %error, align 8
  br label %if.end

if.end:                                           ; preds = %await.exit, %hlox_set_float_mode.exit
  %34 = phi ptr [ %33, %await.exit ], [ %19, %hlox_set_float_mode.exit ]
  %tobool101.not = icmp eq ptr %34, null
  %cond = select i1 %tobool101.not, i32 0, i32 2
  call void @llvm.lifetime.end.p0(ptr nonnull %frame) #5
  ret i32 %cond
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @create_future(ptr noundef writeonly captures(none) initializes((16, 24)) %args) #0 {
entry:
  %call = tail call noalias dereferenceable_or_null(40) ptr @calloc(i64 noundef 1, i64 noundef 40) #10
  %future = getelementptr inbounds nuw i8, ptr %args, i64 16
  store ptr %call, ptr %future, align 8
  %call2 = tail call i32 @sem_init(ptr noundef %call, i32 noundef 0, i32 noundef 0) #5
  ret ptr null
}

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @set_available(ptr noundef readonly captures(none) %args) #0 {
entry:
  %future = getelementptr inbounds nuw i8, ptr %args, i64 16
  %0 = load ptr, ptr %future, align 8
  %call = tail call i32 @sem_post(ptr noundef %0) #5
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
  %call = tail call i32 @sem_post(ptr noundef %2) #5
  ret ptr null
}

; Function Attrs: nounwind
declare i32 @sem_init(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #4

; Function Attrs: nounwind
declare i32 @sem_post(ptr noundef) local_unnamed_addr #4

; Function Attrs: nounwind
declare i64 @llvm.read_volatile_register.i64(metadata) #5

; Function Attrs: nocallback nounwind
declare void @llvm.write_register.i64(metadata, i64) #6

declare i32 @sem_wait(ptr noundef) local_unnamed_addr #7

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #8

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #9

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #4 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #5 = { nounwind }
attributes #6 = { nocallback nounwind }
attributes #7 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #8 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #9 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #10 = { nounwind allocsize(0,1) }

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
