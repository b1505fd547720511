; Made by `make native` from handler.c. Do not edit. 1bba3aac9ca23469
; ModuleID = 'python/hlox/_jax/backend/handler.c'
source_filename = "python/hlox/_jax/backend/handler.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

%struct.XLA_FFI_TypeInfo = type { i64, ptr, ptr }
%struct.XLA_FFI_TypeId = type { i64 }
%struct._object = type { i64, ptr }
%struct._longobject = type opaque
%struct.XLA_FFI_Error_Create_Args = type { i64, ptr, ptr, i32 }
%struct.XLA_FFI_State_Set_Args = type { i64, ptr, ptr, i32, ptr, ptr }
%struct.timespec = type { i64, i64 }
%struct.XLA_FFI_State_Get_Args = type { i64, ptr, ptr, i32, ptr, ptr }
%struct.hlox_run = type { %struct.hlox_context, i8, i64, i64, i64 }
%struct.hlox_context = type { ptr, ptr, i64, i64 }

@release_is_pending = internal global i8 0, align 4
@dropped = internal global ptr null, align 8
@spare = internal global [64 x ptr] zeroinitializer, align 8
@hlox_state_info = local_unnamed_addr global %struct.XLA_FFI_TypeInfo { i64 24, ptr null, ptr @drop }, align 8
@hlox_state_id = global %struct.XLA_FFI_TypeId zeroinitializer, align 8
@.str = private unnamed_addr constant [27 x i8] c"a call of hlox needs a key\00", align 1
@.str.1 = private unnamed_addr constant [14 x i8] c"out of memory\00", align 1
@hlox_find_entry = external global %struct._object, align 8
@.str.2 = private unnamed_addr constant [143 x i8] c"this executable calls code of hlox's that this process does not have; store it with jax.experimental.serialize_executable, or compile it again\00", align 1
@.str.3 = private unnamed_addr constant [43 x i8] c"Ctrl-C stopped the call that computes this\00", align 1
@.str.4 = private unnamed_addr constant [12 x i8] c"interrupted\00", align 1
@hlox_describe_error = external global %struct._object, align 8
@.str.5 = private unnamed_addr constant [18 x i8] c"a callback failed\00", align 1
@hlox_is_interruption = external global %struct._object, align 8
@_Py_TrueStruct = external global %struct._longobject, align 1

; Function Attrs: nounwind uwtable
define noundef i32 @hlox_release_dropped(ptr readnone captures(none) %0) #0 {
entry:
  store atomic i8 0, ptr @release_is_pending seq_cst, align 4
  %1 = atomicrmw xchg ptr @dropped, i64 0 seq_cst, align 8
  %tobool.not35 = icmp eq i64 %1, 0
  br i1 %tobool.not35, label %for.cond.cleanup, label %for.cond1.preheader.preheader

for.cond1.preheader.preheader:                    ; preds = %entry
  %2 = inttoptr i64 %1 to ptr
  br label %for.cond1.preheader

for.cond1.preheader:                              ; preds = %for.cond1.preheader.preheader, %for.cond.cleanup4
  %state.036 = phi ptr [ %5, %for.cond.cleanup4 ], [ %2, %for.cond1.preheader.preheader ]
  br label %land.rhs

for.cond.cleanup:                                 ; preds = %for.cond.cleanup4, %entry
  ret i32 0

land.rhs:                                         ; preds = %for.cond1.preheader, %cleanup
  %indvars.iv = phi i64 [ 0, %for.cond1.preheader ], [ %indvars.iv.next, %cleanup ]
  %3 = load ptr, ptr %state.036, align 8
  %workspace_bytes = getelementptr inbounds nuw i8, ptr %3, i64 8
  %4 = load i64, ptr %workspace_bytes, align 8
  %tobool3.not = icmp eq i64 %4, 0
  br i1 %tobool3.not, label %for.cond.cleanup4, label %for.body5

for.cond.cleanup4:                                ; preds = %cleanup, %land.rhs
  %next_dropped = getelementptr inbounds nuw i8, ptr %state.036, i64 24
  %5 = load ptr, ptr %next_dropped, align 8
  %owner = getelementptr inbounds nuw i8, ptr %state.036, i64 8
  %6 = load ptr, ptr %owner, align 8
  tail call void @Py_DecRef(ptr noundef %6) #9
  tail call void @free(ptr noundef nonnull %state.036) #9
  %tobool.not = icmp eq ptr %5, null
  br i1 %tobool.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !4

for.body5:                                        ; preds = %land.rhs
  %arrayidx = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv
  %7 = atomicrmw xchg ptr %arrayidx, i64 0 seq_cst, align 8
  %tobool8.not = icmp eq i64 %7, 0
  br i1 %tobool8.not, label %cleanup, label %if.end

if.end:                                           ; preds = %for.body5
  %8 = inttoptr i64 %7 to ptr
  %9 = load i64, ptr %8, align 64
  %10 = load ptr, ptr %state.036, align 8
  %workspace_bytes10 = getelementptr inbounds nuw i8, ptr %10, i64 8
  %11 = load i64, ptr %workspace_bytes10, align 8
  %add = add nsw i64 %11, 64
  %cmp11 = icmp slt i64 %9, %add
  br i1 %cmp11, label %cleanup.sink.split, label %if.else

if.else:                                          ; preds = %if.end
  %12 = atomicrmw xchg ptr %arrayidx, i64 %7 seq_cst, align 8
  %13 = inttoptr i64 %12 to ptr
  br label %cleanup.sink.split

cleanup.sink.split:                               ; preds = %if.end, %if.else
  %.sink = phi ptr [ %13, %if.else ], [ %8, %if.end ]
  tail call void @free(ptr noundef %.sink) #9
  br label %cleanup

cleanup:                                          ; preds = %cleanup.sink.split, %for.body5
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, 64
  br i1 %exitcond.not, label %for.cond.cleanup4, label %land.rhs, !llvm.loop !7
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare void @Py_DecRef(ptr noundef) local_unnamed_addr #3

; Function Attrs: nounwind uwtable
define internal void @drop(ptr noundef %pointer) #0 {
entry:
  %atomic-load = load atomic ptr, ptr @dropped seq_cst, align 8
  %next_dropped = getelementptr inbounds nuw i8, ptr %pointer, i64 24
  %0 = ptrtoint ptr %pointer to i64
  store ptr %atomic-load, ptr %next_dropped, align 8
  %.cast7 = ptrtoint ptr %atomic-load to i64
  %1 = cmpxchg weak ptr @dropped, i64 %.cast7, i64 %0 seq_cst seq_cst, align 8
  %2 = extractvalue { i64, i1 } %1, 1
  br i1 %2, label %while.end, label %cmpxchg.store_expected

cmpxchg.store_expected:                           ; preds = %entry, %cmpxchg.store_expected
  %3 = phi { i64, i1 } [ %6, %cmpxchg.store_expected ], [ %1, %entry ]
  %4 = extractvalue { i64, i1 } %3, 0
  %5 = inttoptr i64 %4 to ptr
  store ptr %5, ptr %next_dropped, align 8
  %6 = cmpxchg weak ptr @dropped, i64 %4, i64 %0 seq_cst seq_cst, align 8
  %7 = extractvalue { i64, i1 } %6, 1
  br i1 %7, label %while.end, label %cmpxchg.store_expected, !llvm.loop !8

while.end:                                        ; preds = %cmpxchg.store_expected, %entry
  %call = tail call i32 @Py_IsInitialized() #9
  %tobool.not = icmp eq i32 %call, 0
  br i1 %tobool.not, label %if.end, label %land.lhs.true

land.lhs.true:                                    ; preds = %while.end
  %8 = atomicrmw xchg ptr @release_is_pending, i8 1 seq_cst, align 1
  %loadedv3 = trunc i8 %8 to i1
  br i1 %loadedv3, label %if.end, label %if.then

if.then:                                          ; preds = %land.lhs.true
  %call4 = tail call i32 @Py_AddPendingCall(ptr noundef nonnull @hlox_release_dropped, ptr noundef null) #9
  br label %if.end

if.end:                                           ; preds = %if.then, %land.lhs.true, %while.end
  ret void
}

; Function Attrs: nounwind uwtable
define ptr @hlox_handler(ptr noundef %frame) local_unnamed_addr #0 {
entry:
  %args.i60.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i53.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i = alloca %struct.XLA_FFI_State_Set_Args, align 8
  %0 = load i64, ptr @hlox_state_id, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %frame, i64 8
  %1 = load ptr, ptr %extension_start.i, align 8
  %tobool.not.i = icmp eq ptr %1, null
  br i1 %tobool.not.i, label %if.end, label %lor.lhs.false.i

lor.lhs.false.i:                                  ; preds = %entry
  %type.i = getelementptr inbounds nuw i8, ptr %1, i64 8
  %2 = load i32, ptr %type.i, align 8
  %cmp.not.i = icmp eq i32 %2, 1
  br i1 %cmp.not.i, label %answers_metadata.exit, label %if.end

answers_metadata.exit:                            ; preds = %lor.lhs.false.i
  %metadata3.i = getelementptr inbounds nuw i8, ptr %1, i64 24
  %3 = load ptr, ptr %metadata3.i, align 8
  %api_version.i = getelementptr inbounds nuw i8, ptr %3, i64 8
  store i64 24, ptr %api_version.i, align 8
  %.compoundliteral.sroa.2.0.api_version.sroa_idx.i = getelementptr inbounds nuw i8, ptr %3, i64 16
  store ptr null, ptr %.compoundliteral.sroa.2.0.api_version.sroa_idx.i, align 8
  %.compoundliteral.sroa.3.0.api_version.sroa_idx.i = getelementptr inbounds nuw i8, ptr %3, i64 24
  store i32 0, ptr %.compoundliteral.sroa.3.0.api_version.sroa_idx.i, align 8
  %.compoundliteral.sroa.4.0.api_version.sroa_idx.i = getelementptr inbounds nuw i8, ptr %3, i64 28
  store i32 3, ptr %.compoundliteral.sroa.4.0.api_version.sroa_idx.i, align 4
  %traits.i = getelementptr inbounds nuw i8, ptr %3, i64 32
  store i32 0, ptr %traits.i, align 8
  %state_type_id.i = getelementptr inbounds nuw i8, ptr %3, i64 40
  store i64 %0, ptr %state_type_id.i, align 8
  br label %return

if.end:                                           ; preds = %lor.lhs.false.i, %entry
  %stage = getelementptr inbounds nuw i8, ptr %frame, i64 32
  %4 = load i32, ptr %stage, align 8
  %cmp = icmp eq i32 %4, 0
  br i1 %cmp, label %cond.true, label %cond.false

cond.true:                                        ; preds = %if.end
  %size.i = getelementptr inbounds nuw i8, ptr %frame, i64 136
  %5 = load i64, ptr %size.i, align 8
  %cmp.i = icmp slt i64 %5, 1
  br i1 %cmp.i, label %if.then.i, label %lor.lhs.false.i6

lor.lhs.false.i6:                                 ; preds = %cond.true
  %types.i = getelementptr inbounds nuw i8, ptr %frame, i64 144
  %6 = load ptr, ptr %types.i, align 8
  %7 = load i32, ptr %6, align 4
  %cmp2.not.i = icmp eq i32 %7, 4
  br i1 %cmp2.not.i, label %if.end.i7, label %if.then.i

if.then.i:                                        ; preds = %lor.lhs.false.i6, %cond.true
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i.i) #9
  store i64 28, ptr %args.i.i, align 8
  %extension_start.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 8
  store ptr null, ptr %extension_start.i.i, align 8
  %message.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 16
  store ptr @.str, ptr %message.i.i, align 8
  %errc.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 24
  store i32 3, ptr %errc.i.i, align 8
  %8 = getelementptr inbounds nuw i8, ptr %args.i.i, i64 28
  store i32 0, ptr %8, align 4
  %api.i.i = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %9 = load ptr, ptr %api.i.i, align 8
  %XLA_FFI_Error_Create.i.i = getelementptr inbounds nuw i8, ptr %9, i64 48
  %10 = load ptr, ptr %XLA_FFI_Error_Create.i.i, align 8
  %call.i.i = call ptr %10(ptr noundef nonnull %args.i.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i.i) #9
  br label %return

if.end.i7:                                        ; preds = %lor.lhs.false.i6
  %attrs4.i = getelementptr inbounds nuw i8, ptr %frame, i64 160
  %11 = load ptr, ptr %attrs4.i, align 8
  %12 = load ptr, ptr %11, align 8
  %call6.i = tail call noalias dereferenceable_or_null(32) ptr @calloc(i64 noundef 1, i64 noundef 32) #13
  %tobool.not.i8 = icmp eq ptr %call6.i, null
  br i1 %tobool.not.i8, label %if.then7.i, label %if.end9.i

if.then7.i:                                       ; preds = %if.end.i7
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i53.i) #9
  store i64 28, ptr %args.i53.i, align 8
  %extension_start.i54.i = getelementptr inbounds nuw i8, ptr %args.i53.i, i64 8
  store ptr null, ptr %extension_start.i54.i, align 8
  %message.i55.i = getelementptr inbounds nuw i8, ptr %args.i53.i, i64 16
  store ptr @.str.1, ptr %message.i55.i, align 8
  %errc.i56.i = getelementptr inbounds nuw i8, ptr %args.i53.i, i64 24
  store i32 8, ptr %errc.i56.i, align 8
  %13 = getelementptr inbounds nuw i8, ptr %args.i53.i, i64 28
  store i32 0, ptr %13, align 4
  %api.i57.i = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %14 = load ptr, ptr %api.i57.i, align 8
  %XLA_FFI_Error_Create.i58.i = getelementptr inbounds nuw i8, ptr %14, i64 48
  %15 = load ptr, ptr %XLA_FFI_Error_Create.i58.i, align 8
  %call.i59.i = call ptr %15(ptr noundef nonnull %args.i53.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i53.i) #9
  br label %return

if.end9.i:                                        ; preds = %if.end.i7
  %cmp12.i = icmp ne i64 %5, 1
  %is_whole.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 16
  %storedv.i = zext i1 %cmp12.i to i8
  store i8 %storedv.i, ptr %is_whole.i, align 8
  %call13.i = tail call i32 @PyGILState_Ensure() #9
  %16 = load ptr, ptr %12, align 8
  %len.i = getelementptr inbounds nuw i8, ptr %12, i64 8
  %17 = load i64, ptr %len.i, align 8
  %call14.i = tail call ptr @PyBytes_FromStringAndSize(ptr noundef %16, i64 noundef %17) #9
  %tobool15.not.i = icmp eq ptr %call14.i, null
  br i1 %tobool15.not.i, label %if.then24.critedge.i, label %cond.end.i

cond.end.i:                                       ; preds = %if.end9.i
  %call16.i = tail call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_find_entry, ptr noundef nonnull %call14.i, ptr noundef null) #9
  %tobool17.not.i = icmp eq ptr %call16.i, null
  br i1 %tobool17.not.i, label %if.then24.critedge.i, label %if.then18.i

if.then18.i:                                      ; preds = %cond.end.i
  %call19.i = tail call ptr @PyTuple_GetItem(ptr noundef nonnull %call16.i, i64 noundef 1) #9
  %call20.i = tail call ptr @PyLong_AsVoidPtr(ptr noundef %call19.i) #9
  store ptr %call20.i, ptr %call6.i, align 8
  %owner.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 8
  store ptr %call16.i, ptr %owner.i, align 8
  tail call void @Py_DecRef(ptr noundef nonnull %call14.i) #9
  tail call void @PyErr_Clear() #9
  tail call void @PyGILState_Release(i32 noundef %call13.i) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #9
  store i64 48, ptr %args.i, align 8
  %extension_start.i9 = getelementptr inbounds nuw i8, ptr %args.i, i64 8
  store ptr null, ptr %extension_start.i9, align 8
  %ctx.i = getelementptr inbounds nuw i8, ptr %args.i, i64 16
  %ctx27.i = getelementptr inbounds nuw i8, ptr %frame, i64 24
  %18 = load ptr, ptr %ctx27.i, align 8
  store ptr %18, ptr %ctx.i, align 8
  %stage.i = getelementptr inbounds nuw i8, ptr %args.i, i64 24
  store i32 0, ptr %stage.i, align 8
  %19 = getelementptr inbounds nuw i8, ptr %args.i, i64 28
  store i32 0, ptr %19, align 4
  %type_id.i = getelementptr inbounds nuw i8, ptr %args.i, i64 32
  store ptr @hlox_state_id, ptr %type_id.i, align 8
  %state28.i = getelementptr inbounds nuw i8, ptr %args.i, i64 40
  store ptr %call6.i, ptr %state28.i, align 8
  %api.i = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %20 = load ptr, ptr %api.i, align 8
  %XLA_FFI_State_Set.i = getelementptr inbounds nuw i8, ptr %20, i64 104
  %21 = load ptr, ptr %XLA_FFI_State_Set.i, align 8
  %call29.i = call ptr %21(ptr noundef nonnull %args.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #9
  br label %return

if.then24.critedge.i:                             ; preds = %cond.end.i, %if.end9.i
  tail call void @Py_DecRef(ptr noundef %call14.i) #9
  tail call void @PyErr_Clear() #9
  tail call void @PyGILState_Release(i32 noundef %call13.i) #9
  tail call void @free(ptr noundef nonnull %call6.i) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i60.i) #9
  store i64 28, ptr %args.i60.i, align 8
  %extension_start.i61.i = getelementptr inbounds nuw i8, ptr %args.i60.i, i64 8
  store ptr null, ptr %extension_start.i61.i, align 8
  %message.i62.i = getelementptr inbounds nuw i8, ptr %args.i60.i, i64 16
  store ptr @.str.2, ptr %message.i62.i, align 8
  %errc.i63.i = getelementptr inbounds nuw i8, ptr %args.i60.i, i64 24
  store i32 5, ptr %errc.i63.i, align 8
  %22 = getelementptr inbounds nuw i8, ptr %args.i60.i, i64 28
  store i32 0, ptr %22, align 4
  %api.i64.i = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %23 = load ptr, ptr %api.i64.i, align 8
  %XLA_FFI_Error_Create.i65.i = getelementptr inbounds nuw i8, ptr %23, i64 48
  %24 = load ptr, ptr %XLA_FFI_Error_Create.i65.i, align 8
  %call.i66.i = call ptr %24(ptr noundef nonnull %args.i60.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i60.i) #9
  br label %return

cond.false:                                       ; preds = %if.end
  %call2 = tail call fastcc ptr @execute(ptr noundef nonnull %frame)
  br label %return

return:                                           ; preds = %if.then24.critedge.i, %if.then18.i, %if.then7.i, %if.then.i, %answers_metadata.exit, %cond.false
  %retval.0 = phi ptr [ null, %answers_metadata.exit ], [ %call2, %cond.false ], [ %call.i.i, %if.then.i ], [ %call.i59.i, %if.then7.i ], [ %call29.i, %if.then18.i ], [ %call.i66.i, %if.then24.critedge.i ]
  ret ptr %retval.0
}

; Function Attrs: nounwind uwtable
define internal fastcc ptr @execute(ptr noundef %frame) unnamed_addr #0 {
entry:
  %args.i18.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i147 = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %now.i = alloca %struct.timespec, align 8
  %now.i20.i = alloca %struct.timespec, align 8
  %now.i.i = alloca %struct.timespec, align 8
  %args.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %found = alloca %struct.XLA_FFI_State_Get_Args, align 8
  %run = alloca %struct.hlox_run, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %found) #9
  store i64 48, ptr %found, align 8
  %extension_start = getelementptr inbounds nuw i8, ptr %found, i64 8
  store ptr null, ptr %extension_start, align 8
  %ctx = getelementptr inbounds nuw i8, ptr %found, i64 16
  %ctx1 = getelementptr inbounds nuw i8, ptr %frame, i64 24
  %0 = load ptr, ptr %ctx1, align 8
  store ptr %0, ptr %ctx, align 8
  %stage = getelementptr inbounds nuw i8, ptr %found, i64 24
  store i32 0, ptr %stage, align 8
  %1 = getelementptr inbounds nuw i8, ptr %found, i64 28
  store i32 0, ptr %1, align 4
  %type_id = getelementptr inbounds nuw i8, ptr %found, i64 32
  store ptr @hlox_state_id, ptr %type_id, align 8
  %state = getelementptr inbounds nuw i8, ptr %found, i64 40
  store ptr null, ptr %state, align 8
  %api = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %2 = load ptr, ptr %api, align 8
  %XLA_FFI_State_Get = getelementptr inbounds nuw i8, ptr %2, i64 112
  %3 = load ptr, ptr %XLA_FFI_State_Get, align 8
  %call = call ptr %3(ptr noundef nonnull %found) #9
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.end, label %cleanup76

if.end:                                           ; preds = %entry
  %4 = load ptr, ptr %state, align 8
  %5 = load ptr, ptr %4, align 8
  %size = getelementptr inbounds nuw i8, ptr %frame, i64 56
  %6 = load i64, ptr %size, align 8
  %size6 = getelementptr inbounds nuw i8, ptr %frame, i64 96
  %7 = load i64, ptr %size6, align 8
  %add = add i64 %6, 1
  %add7 = add i64 %add, %7
  %8 = call ptr @llvm.stacksave.p0()
  %vla = alloca ptr, i64 %add7, align 8
  %args9 = getelementptr inbounds nuw i8, ptr %frame, i64 72
  %9 = load ptr, ptr %args9, align 8
  %10 = load i64, ptr %size, align 8
  %cmp6.i = icmp sgt i64 %10, 0
  br i1 %cmp6.i, label %for.body.i, label %collect.exit

for.body.i:                                       ; preds = %if.end, %if.end.i
  %buffers.addr.08.i = phi ptr [ %buffers.addr.1.i, %if.end.i ], [ %vla, %if.end ]
  %i.07.i = phi i64 [ %inc.i, %if.end.i ], [ 0, %if.end ]
  %arrayidx.i = getelementptr inbounds nuw ptr, ptr %9, i64 %i.07.i
  %11 = load ptr, ptr %arrayidx.i, align 8
  %dtype.i = getelementptr inbounds nuw i8, ptr %11, i64 16
  %12 = load i32, ptr %dtype.i, align 8
  %cmp1.not.i = icmp eq i32 %12, 17
  br i1 %cmp1.not.i, label %if.end.i, label %if.then.i

if.then.i:                                        ; preds = %for.body.i
  %data.i = getelementptr inbounds nuw i8, ptr %11, i64 24
  %13 = load ptr, ptr %data.i, align 8
  %incdec.ptr.i = getelementptr inbounds nuw i8, ptr %buffers.addr.08.i, i64 8
  store ptr %13, ptr %buffers.addr.08.i, align 8
  br label %if.end.i

if.end.i:                                         ; preds = %if.then.i, %for.body.i
  %buffers.addr.1.i = phi ptr [ %incdec.ptr.i, %if.then.i ], [ %buffers.addr.08.i, %for.body.i ]
  %inc.i = add nuw nsw i64 %i.07.i, 1
  %exitcond.not.i = icmp eq i64 %inc.i, %10
  br i1 %exitcond.not.i, label %collect.exit, label %for.body.i, !llvm.loop !9

collect.exit:                                     ; preds = %if.end.i, %if.end
  %buffers.addr.0.lcssa.i = phi ptr [ %vla, %if.end ], [ %buffers.addr.1.i, %if.end.i ]
  %rets14 = getelementptr inbounds nuw i8, ptr %frame, i64 112
  %14 = load ptr, ptr %rets14, align 8
  %15 = load i64, ptr %size6, align 8
  %cmp6.i109 = icmp sgt i64 %15, 0
  br i1 %cmp6.i109, label %for.body.i111, label %collect.exit124

for.body.i111:                                    ; preds = %collect.exit, %if.end.i120
  %buffers.addr.08.i112 = phi ptr [ %buffers.addr.1.i121, %if.end.i120 ], [ %buffers.addr.0.lcssa.i, %collect.exit ]
  %i.07.i113 = phi i64 [ %inc.i122, %if.end.i120 ], [ 0, %collect.exit ]
  %arrayidx.i114 = getelementptr inbounds nuw ptr, ptr %14, i64 %i.07.i113
  %16 = load ptr, ptr %arrayidx.i114, align 8
  %dtype.i115 = getelementptr inbounds nuw i8, ptr %16, i64 16
  %17 = load i32, ptr %dtype.i115, align 8
  %cmp1.not.i116 = icmp eq i32 %17, 17
  br i1 %cmp1.not.i116, label %if.end.i120, label %if.then.i117

if.then.i117:                                     ; preds = %for.body.i111
  %data.i118 = getelementptr inbounds nuw i8, ptr %16, i64 24
  %18 = load ptr, ptr %data.i118, align 8
  %incdec.ptr.i119 = getelementptr inbounds nuw i8, ptr %buffers.addr.08.i112, i64 8
  store ptr %18, ptr %buffers.addr.08.i112, align 8
  br label %if.end.i120

if.end.i120:                                      ; preds = %if.then.i117, %for.body.i111
  %buffers.addr.1.i121 = phi ptr [ %incdec.ptr.i119, %if.then.i117 ], [ %buffers.addr.08.i112, %for.body.i111 ]
  %inc.i122 = add nuw nsw i64 %i.07.i113, 1
  %exitcond.not.i123 = icmp eq i64 %inc.i122, %15
  br i1 %exitcond.not.i123, label %collect.exit124, label %for.body.i111, !llvm.loop !9

collect.exit124:                                  ; preds = %if.end.i120, %collect.exit
  %workspace_bytes = getelementptr inbounds nuw i8, ptr %5, i64 8
  %19 = load i64, ptr %workspace_bytes, align 8
  %tobool18.not = icmp eq i64 %19, 0
  br i1 %tobool18.not, label %if.end24, label %for.body.i125

for.cond.cleanup.i:                               ; preds = %for.body.i125
  %20 = inttoptr i64 %21 to ptr
  br i1 %tobool.not.i, label %if.end.i127, label %land.lhs.true.i

for.body.i125:                                    ; preds = %collect.exit124, %for.body.i125
  %indvars.iv.i = phi i64 [ %indvars.iv.next.i, %for.body.i125 ], [ 0, %collect.exit124 ]
  %arrayidx.i126 = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv.i
  %21 = atomicrmw xchg ptr %arrayidx.i126, i64 0 seq_cst, align 8
  %indvars.iv.next.i = add nuw nsw i64 %indvars.iv.i, 1
  %cmp.i = icmp samesign ult i64 %indvars.iv.i, 63
  %tobool.not.i = icmp eq i64 %21, 0
  %22 = select i1 %cmp.i, i1 %tobool.not.i, i1 false
  br i1 %22, label %for.body.i125, label %for.cond.cleanup.i, !llvm.loop !10

land.lhs.true.i:                                  ; preds = %for.cond.cleanup.i
  %23 = load i64, ptr %20, align 64
  %cmp2.not.i = icmp slt i64 %23, %19
  br i1 %cmp2.not.i, label %if.end.i127, label %if.end24

if.end.i127:                                      ; preds = %land.lhs.true.i, %for.cond.cleanup.i
  call void @free(ptr noundef %20) #9
  %sub.i = add nsw i64 %19, 63
  %div.i = sdiv i64 %sub.i, 64
  %mul.i = shl nsw i64 %div.i, 6
  %add4.i = add i64 %mul.i, 64
  %call.i = call noalias align 64 ptr @aligned_alloc(i64 noundef 64, i64 noundef %add4.i) #14
  %tobool5.not.i = icmp eq ptr %call.i, null
  br i1 %tobool5.not.i, label %if.then22, label %if.then6.i

if.then6.i:                                       ; preds = %if.end.i127
  store i64 %mul.i, ptr %call.i, align 64
  br label %if.end24

if.then22:                                        ; preds = %if.end.i127
  %out_of_memory = getelementptr inbounds nuw i8, ptr %5, i64 32
  %24 = load ptr, ptr %out_of_memory, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #9
  store i64 28, ptr %args.i, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %args.i, i64 8
  store ptr null, ptr %extension_start.i, align 8
  %message.i = getelementptr inbounds nuw i8, ptr %args.i, i64 16
  store ptr %24, ptr %message.i, align 8
  %errc.i = getelementptr inbounds nuw i8, ptr %args.i, i64 24
  store i32 8, ptr %errc.i, align 8
  %25 = getelementptr inbounds nuw i8, ptr %args.i, i64 28
  store i32 0, ptr %25, align 4
  %26 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i = getelementptr inbounds nuw i8, ptr %26, i64 48
  %27 = load ptr, ptr %XLA_FFI_Error_Create.i, align 8
  %call.i128 = call ptr %27(ptr noundef nonnull %args.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #9
  br label %cleanup72

if.end24:                                         ; preds = %if.then6.i, %land.lhs.true.i, %collect.exit124
  %workspace.0 = phi ptr [ null, %collect.exit124 ], [ %call.i, %if.then6.i ], [ %20, %land.lhs.true.i ]
  %tobool25.not = icmp eq ptr %workspace.0, null
  %bytes26 = getelementptr inbounds nuw i8, ptr %workspace.0, i64 64
  %cond = select i1 %tobool25.not, ptr null, ptr %bytes26
  call void @llvm.lifetime.start.p0(ptr nonnull %run) #9
  %28 = getelementptr inbounds nuw i8, ptr %run, i64 8
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %28, i8 0, i64 24, i1 false)
  store ptr %frame, ptr %run, align 8
  %overwrites_arguments = getelementptr inbounds nuw i8, ptr %run, i64 32
  %holds_donated = getelementptr inbounds nuw i8, ptr %5, i64 49
  %29 = load i8, ptr %holds_donated, align 1, !range !11, !noundef !12
  store i8 %29, ptr %overwrites_arguments, align 8
  %30 = getelementptr inbounds nuw i8, ptr %run, i64 33
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 1 dereferenceable(7) %30, i8 0, i64 7, i1 false)
  %longest_earlier_run = getelementptr inbounds nuw i8, ptr %run, i64 40
  %longest_run = getelementptr inbounds nuw i8, ptr %5, i64 40
  %atomic-load = load atomic i64, ptr %longest_run seq_cst, align 8
  store i64 %atomic-load, ptr %longest_earlier_run, align 8
  %first_poll = getelementptr inbounds nuw i8, ptr %run, i64 48
  %flushes_denormals = getelementptr inbounds nuw i8, ptr %5, i64 48
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %first_poll, i8 0, i64 16, i1 false)
  %31 = load i8, ptr %flushes_denormals, align 8, !range !11, !noundef !12
  %32 = zext nneg i8 %31 to i64
  %conv.i = shl nuw nsw i64 %32, 24
  %33 = call i64 @llvm.read_volatile_register.i64(metadata !13)
  %cmp.not.i.i = icmp eq i64 %33, %conv.i
  br i1 %cmp.not.i.i, label %hlox_enter_float_mode.exit, label %if.then.i.i

if.then.i.i:                                      ; preds = %if.end24
  call void @llvm.write_register.i64(metadata !13, i64 %conv.i)
  br label %hlox_enter_float_mode.exit

hlox_enter_float_mode.exit:                       ; preds = %if.end24, %if.then.i.i
  %totals = getelementptr inbounds nuw i8, ptr %5, i64 16
  %34 = load ptr, ptr %totals, align 8
  %tobool30.not = icmp eq ptr %34, null
  br i1 %tobool30.not, label %cond.false34, label %cond.true31

cond.true31:                                      ; preds = %hlox_enter_float_mode.exit
  %kernel_count.i = getelementptr inbounds nuw i8, ptr %5, i64 24
  %35 = load i64, ptr %kernel_count.i, align 8
  %mul2.i = shl i64 %35, 4
  call void @llvm.memset.p0.i64(ptr align 8 %cond, i8 0, i64 %mul2.i, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i.i) #9
  %call.i.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i.i) #9
  %36 = load i64, ptr %now.i.i, align 8
  %tv_nsec.i.i = getelementptr inbounds nuw i8, ptr %now.i.i, i64 8
  %37 = load i64, ptr %tv_nsec.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i.i) #9
  %38 = load ptr, ptr %5, align 8
  %call3.i = call i32 %38(ptr noundef nonnull %vla, ptr noundef %cond, ptr noundef nonnull %run) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i20.i) #9
  %call.i21.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i20.i) #9
  %39 = load i64, ptr %now.i20.i, align 8
  %tv_nsec.i23.i = getelementptr inbounds nuw i8, ptr %now.i20.i, i64 8
  %40 = load i64, ptr %tv_nsec.i23.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i20.i) #9
  %reass.add.i = sub i64 %39, %36
  %reass.mul.i = mul i64 %reass.add.i, 1000000000
  %add.i24.i = sub i64 %40, %37
  %sub.i129 = add i64 %add.i24.i, %reass.mul.i
  %41 = load ptr, ptr %totals, align 8
  %42 = atomicrmw add ptr %41, i64 %sub.i129 seq_cst, align 8
  %43 = load ptr, ptr %totals, align 8
  %arrayidx6.i = getelementptr inbounds nuw i8, ptr %43, i64 8
  %44 = atomicrmw add ptr %arrayidx6.i, i64 1 seq_cst, align 8
  %cmp25.i = icmp sgt i64 %35, 0
  br i1 %cmp25.i, label %for.body.preheader.i, label %cond.end37

for.body.preheader.i:                             ; preds = %cond.true31
  %mul.i131 = shl nuw i64 %35, 1
  %smax.i = call i64 @llvm.smax.i64(i64 %mul.i131, i64 1)
  br label %for.body.i132

for.body.i132:                                    ; preds = %for.body.i132, %for.body.preheader.i
  %i.026.i = phi i64 [ %inc.i133, %for.body.i132 ], [ 0, %for.body.preheader.i ]
  %arrayidx7.i = getelementptr inbounds nuw i64, ptr %bytes26, i64 %i.026.i
  %45 = load i64, ptr %arrayidx7.i, align 8
  %46 = load ptr, ptr %totals, align 8
  %47 = getelementptr inbounds nuw i64, ptr %46, i64 %i.026.i
  %arrayidx9.i = getelementptr inbounds nuw i8, ptr %47, i64 16
  %48 = atomicrmw add ptr %arrayidx9.i, i64 %45 seq_cst, align 8
  %inc.i133 = add nuw nsw i64 %i.026.i, 1
  %exitcond.not.i134 = icmp eq i64 %inc.i133, %smax.i
  br i1 %exitcond.not.i134, label %cond.end37, label %for.body.i132, !llvm.loop !14

cond.false34:                                     ; preds = %hlox_enter_float_mode.exit
  %49 = load ptr, ptr %5, align 8
  %call36 = call i32 %49(ptr noundef nonnull %vla, ptr noundef %cond, ptr noundef nonnull %run) #9
  br label %cond.end37

cond.end37:                                       ; preds = %for.body.i132, %cond.true31, %cond.false34
  %cond38 = phi i32 [ %call36, %cond.false34 ], [ %call3.i, %cond.true31 ], [ %call3.i, %for.body.i132 ]
  %50 = call i64 @llvm.read_volatile_register.i64(metadata !13)
  %cmp.not.i = icmp eq i64 %50, %33
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i135

if.then.i135:                                     ; preds = %cond.end37
  call void @llvm.write_register.i64(metadata !13, i64 %33)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %cond.end37, %if.then.i135
  br i1 %tobool25.not, label %return_workspace.exit, label %for.body.preheader.i138

for.body.preheader.i138:                          ; preds = %hlox_set_float_mode.exit
  %51 = ptrtoint ptr %workspace.0 to i64
  br label %for.body.i139

for.cond.cleanup.loopexit.i:                      ; preds = %for.body.i139
  %52 = inttoptr i64 %53 to ptr
  br label %return_workspace.exit

for.body.i139:                                    ; preds = %for.body.i139, %for.body.preheader.i138
  %indvars.iv.i140 = phi i64 [ 0, %for.body.preheader.i138 ], [ %indvars.iv.next.i142, %for.body.i139 ]
  %workspace.addr.07.i = phi i64 [ %51, %for.body.preheader.i138 ], [ %53, %for.body.i139 ]
  %arrayidx.i141 = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv.i140
  %53 = atomicrmw xchg ptr %arrayidx.i141, i64 %workspace.addr.07.i seq_cst, align 8
  %indvars.iv.next.i142 = add nuw nsw i64 %indvars.iv.i140, 1
  %cmp.i143 = icmp samesign ult i64 %indvars.iv.i140, 63
  %tobool.i = icmp ne i64 %53, 0
  %54 = select i1 %cmp.i143, i1 %tobool.i, i1 false
  br i1 %54, label %for.body.i139, label %for.cond.cleanup.loopexit.i, !llvm.loop !15

return_workspace.exit:                            ; preds = %hlox_set_float_mode.exit, %for.cond.cleanup.loopexit.i
  %workspace.addr.0.lcssa.i = phi ptr [ null, %hlox_set_float_mode.exit ], [ %52, %for.cond.cleanup.loopexit.i ]
  call void @free(ptr noundef %workspace.addr.0.lcssa.i) #9
  switch i32 %cond38, label %if.end64 [
    i32 0, label %if.then40
    i32 2, label %if.then57
    i32 -2, label %if.then62
  ]

if.then40:                                        ; preds = %return_workspace.exit
  %55 = load i64, ptr %first_poll, align 8
  %tobool42.not = icmp eq i64 %55, 0
  br i1 %tobool42.not, label %cond.end47, label %cond.true43

cond.true43:                                      ; preds = %if.then40
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #9
  %call.i145 = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i) #9
  %56 = load i64, ptr %now.i, align 8
  %mul.i146 = mul nsw i64 %56, 1000000000
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %57 = load i64, ptr %tv_nsec.i, align 8
  %add.i = add nsw i64 %mul.i146, %57
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #9
  %58 = load i64, ptr %first_poll, align 8
  %sub = sub i64 %add.i, %58
  br label %cond.end47

cond.end47:                                       ; preds = %if.then40, %cond.true43
  %cond48 = phi i64 [ %sub, %cond.true43 ], [ 0, %if.then40 ]
  %atomic-load50 = load atomic i64, ptr %longest_run seq_cst, align 8
  %cmp51 = icmp sgt i64 %cond48, %atomic-load50
  br i1 %cmp51, label %if.then52, label %cleanup

if.then52:                                        ; preds = %cond.end47
  store atomic i64 %cond48, ptr %longest_run seq_cst, align 8
  br label %cleanup

if.then57:                                        ; preds = %return_workspace.exit
  %error59 = getelementptr inbounds nuw i8, ptr %run, i64 8
  %59 = load ptr, ptr %error59, align 8
  br label %cleanup

if.then62:                                        ; preds = %return_workspace.exit
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i147) #9
  store i64 28, ptr %args.i147, align 8
  %extension_start.i148 = getelementptr inbounds nuw i8, ptr %args.i147, i64 8
  store ptr null, ptr %extension_start.i148, align 8
  %message.i149 = getelementptr inbounds nuw i8, ptr %args.i147, i64 16
  store ptr @.str.3, ptr %message.i149, align 8
  %errc.i150 = getelementptr inbounds nuw i8, ptr %args.i147, i64 24
  store i32 1, ptr %errc.i150, align 8
  %60 = getelementptr inbounds nuw i8, ptr %args.i147, i64 28
  store i32 0, ptr %60, align 4
  %61 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i152 = getelementptr inbounds nuw i8, ptr %61, i64 48
  %62 = load ptr, ptr %XLA_FFI_Error_Create.i152, align 8
  %call.i153 = call ptr %62(ptr noundef nonnull %args.i147) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i147) #9
  br label %cleanup

if.end64:                                         ; preds = %return_workspace.exit
  %call65 = call i32 @PyGILState_Ensure() #9
  %error67 = getelementptr inbounds nuw i8, ptr %run, i64 8
  %63 = load ptr, ptr %error67, align 8
  %cmp.i.i = icmp eq i32 %cond38, -1
  br i1 %cmp.i.i, label %land.lhs.true.i158, label %if.end.i.i

if.end.i.i:                                       ; preds = %if.end64
  %call.i.i154 = call i64 (i64, ...) @syscall(i64 noundef 178) #9
  %call1.i.i = call i32 @getpid() #9
  %conv.i.i = sext i32 %call1.i.i to i64
  %cmp2.not.i.i = icmp eq i64 %call.i.i154, %conv.i.i
  br i1 %cmp2.not.i.i, label %is_interruption.exit.i, label %if.end.i155

is_interruption.exit.i:                           ; preds = %if.end.i.i
  %call6.i.i = call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_is_interruption, ptr noundef %63, ptr noundef null) #9
  call void @PyErr_Clear() #9
  call void @Py_DecRef(ptr noundef %call6.i.i) #9
  %cmp7.i.i = icmp eq ptr %call6.i.i, @_Py_TrueStruct
  br i1 %cmp7.i.i, label %land.lhs.true.i158, label %if.end.i155

land.lhs.true.i158:                               ; preds = %is_interruption.exit.i, %if.end64
  %call1.i = call i32 @Py_AddPendingCall(ptr noundef nonnull @raise_again, ptr noundef %63) #9
  %tobool.not.i159 = icmp eq i32 %call1.i, 0
  br i1 %tobool.not.i159, label %if.then.i160, label %if.end.i155

if.then.i160:                                     ; preds = %land.lhs.true.i158
  %is_whole.i = getelementptr inbounds nuw i8, ptr %4, i64 16
  %64 = load i8, ptr %is_whole.i, align 8, !range !11, !noundef !12
  %loadedv.i = trunc nuw i8 %64 to i1
  br i1 %loadedv.i, label %python_failure.exit, label %cond.false.i

cond.false.i:                                     ; preds = %if.then.i160
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i.i) #9
  store i64 28, ptr %args.i.i, align 8
  %extension_start.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 8
  store ptr null, ptr %extension_start.i.i, align 8
  %message.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 16
  store ptr @.str.4, ptr %message.i.i, align 8
  %errc.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 24
  store i32 1, ptr %errc.i.i, align 8
  %65 = getelementptr inbounds nuw i8, ptr %args.i.i, i64 28
  store i32 0, ptr %65, align 4
  %66 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i.i = getelementptr inbounds nuw i8, ptr %66, i64 48
  %67 = load ptr, ptr %XLA_FFI_Error_Create.i.i, align 8
  %call.i17.i = call ptr %67(ptr noundef nonnull %args.i.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i.i) #9
  br label %python_failure.exit

if.end.i155:                                      ; preds = %land.lhs.true.i158, %is_interruption.exit.i, %if.end.i.i
  %call3.i156 = call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_describe_error, ptr noundef %63, ptr noundef null) #9
  call void @PyErr_Clear() #9
  %tobool4.not.i = icmp eq ptr %call3.i156, null
  br i1 %tobool4.not.i, label %cond.end8.i, label %cond.true5.i

cond.true5.i:                                     ; preds = %if.end.i155
  %call6.i = call ptr @PyBytes_AsString(ptr noundef nonnull %call3.i156) #9
  br label %cond.end8.i

cond.end8.i:                                      ; preds = %cond.true5.i, %if.end.i155
  %cond9.i = phi ptr [ %call6.i, %cond.true5.i ], [ @.str.5, %if.end.i155 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i18.i) #9
  store i64 28, ptr %args.i18.i, align 8
  %extension_start.i19.i = getelementptr inbounds nuw i8, ptr %args.i18.i, i64 8
  store ptr null, ptr %extension_start.i19.i, align 8
  %message.i20.i = getelementptr inbounds nuw i8, ptr %args.i18.i, i64 16
  store ptr %cond9.i, ptr %message.i20.i, align 8
  %errc.i21.i = getelementptr inbounds nuw i8, ptr %args.i18.i, i64 24
  store i32 13, ptr %errc.i21.i, align 8
  %68 = getelementptr inbounds nuw i8, ptr %args.i18.i, i64 28
  store i32 0, ptr %68, align 4
  %69 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i23.i = getelementptr inbounds nuw i8, ptr %69, i64 48
  %70 = load ptr, ptr %XLA_FFI_Error_Create.i23.i, align 8
  %call.i24.i = call ptr %70(ptr noundef nonnull %args.i18.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i18.i) #9
  call void @Py_DecRef(ptr noundef %call3.i156) #9
  call void @Py_DecRef(ptr noundef %63) #9
  br label %python_failure.exit

python_failure.exit:                              ; preds = %if.then.i160, %cond.false.i, %cond.end8.i
  %retval.0.i157 = phi ptr [ %call.i24.i, %cond.end8.i ], [ %call.i17.i, %cond.false.i ], [ null, %if.then.i160 ]
  call void @PyGILState_Release(i32 noundef %call65) #9
  br label %cleanup

cleanup:                                          ; preds = %cond.end47, %if.then52, %python_failure.exit, %if.then62, %if.then57
  %retval.0 = phi ptr [ %retval.0.i157, %python_failure.exit ], [ %59, %if.then57 ], [ %call.i153, %if.then62 ], [ null, %if.then52 ], [ null, %cond.end47 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %run) #9
  br label %cleanup72

cleanup72:                                        ; preds = %cleanup, %if.then22
  %retval.1 = phi ptr [ %retval.0, %cleanup ], [ %call.i128, %if.then22 ]
  call void @llvm.stackrestore.p0(ptr %8)
  br label %cleanup76

cleanup76:                                        ; preds = %entry, %cleanup72
  %retval.2 = phi ptr [ %retval.1, %cleanup72 ], [ %call, %entry ]
  call void @llvm.lifetime.end.p0(ptr nonnull %found) #9
  ret ptr %retval.2
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define noalias noundef ptr @hlox_sink(ptr noundef readonly captures(none) %frame) local_unnamed_addr #4 {
entry:
  %extension_start.i = getelementptr inbounds nuw i8, ptr %frame, i64 8
  %0 = load ptr, ptr %extension_start.i, align 8
  %tobool.not.i = icmp eq ptr %0, null
  br i1 %tobool.not.i, label %answers_metadata.exit, label %lor.lhs.false.i

lor.lhs.false.i:                                  ; preds = %entry
  %type.i = getelementptr inbounds nuw i8, ptr %0, i64 8
  %1 = load i32, ptr %type.i, align 8
  %cmp.not.i = icmp eq i32 %1, 1
  br i1 %cmp.not.i, label %if.end.i, label %answers_metadata.exit

if.end.i:                                         ; preds = %lor.lhs.false.i
  %metadata3.i = getelementptr inbounds nuw i8, ptr %0, i64 24
  %2 = load ptr, ptr %metadata3.i, align 8
  %api_version.i = getelementptr inbounds nuw i8, ptr %2, i64 8
  store i64 24, ptr %api_version.i, align 8
  %.compoundliteral.sroa.2.0.api_version.sroa_idx.i = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr null, ptr %.compoundliteral.sroa.2.0.api_version.sroa_idx.i, align 8
  %.compoundliteral.sroa.3.0.api_version.sroa_idx.i = getelementptr inbounds nuw i8, ptr %2, i64 24
  store i32 0, ptr %.compoundliteral.sroa.3.0.api_version.sroa_idx.i, align 8
  %.compoundliteral.sroa.4.0.api_version.sroa_idx.i = getelementptr inbounds nuw i8, ptr %2, i64 28
  store i32 3, ptr %.compoundliteral.sroa.4.0.api_version.sroa_idx.i, align 4
  %traits.i = getelementptr inbounds nuw i8, ptr %2, i64 32
  store i32 0, ptr %traits.i, align 8
  %state_type_id.i = getelementptr inbounds nuw i8, ptr %2, i64 40
  store i64 0, ptr %state_type_id.i, align 8
  br label %answers_metadata.exit

answers_metadata.exit:                            ; preds = %entry, %lor.lhs.false.i, %if.end.i
  ret ptr null
}

declare i32 @Py_IsInitialized() local_unnamed_addr #3

declare i32 @Py_AddPendingCall(ptr noundef, ptr noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #5

declare i32 @PyGILState_Ensure() local_unnamed_addr #3

declare ptr @PyBytes_FromStringAndSize(ptr noundef, i64 noundef) local_unnamed_addr #3

declare ptr @PyObject_CallFunctionObjArgs(ptr noundef, ...) local_unnamed_addr #3

declare ptr @PyLong_AsVoidPtr(ptr noundef) local_unnamed_addr #3

declare ptr @PyTuple_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #3

declare void @PyErr_Clear() local_unnamed_addr #3

declare void @PyGILState_Release(i32 noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare ptr @llvm.stacksave.p0() #7

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) #7

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @aligned_alloc(i64 allocalign noundef, i64 noundef) local_unnamed_addr #8

; Function Attrs: nounwind
declare i64 @llvm.read_volatile_register.i64(metadata) #9

; Function Attrs: nocallback nounwind
declare void @llvm.write_register.i64(metadata, i64) #10

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #11

; Function Attrs: nounwind uwtable
define internal noundef i32 @raise_again(ptr noundef %exception) #0 {
entry:
  %call = tail call ptr @PyObject_Type(ptr noundef %exception) #9
  %call1 = tail call ptr @PyException_GetTraceback(ptr noundef %exception) #9
  tail call void @PyErr_Restore(ptr noundef %call, ptr noundef %exception, ptr noundef %call1) #9
  ret i32 -1
}

declare ptr @PyBytes_AsString(ptr noundef) local_unnamed_addr #3

; Function Attrs: nounwind
declare i64 @syscall(i64 noundef, ...) local_unnamed_addr #11

; Function Attrs: nounwind
declare i32 @getpid() local_unnamed_addr #11

declare void @PyErr_Restore(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #3

declare ptr @PyObject_Type(ptr noundef) local_unnamed_addr #3

declare ptr @PyException_GetTraceback(ptr noundef) local_unnamed_addr #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #12

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #3 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #4 = { mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #5 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #6 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #7 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #8 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #9 = { nounwind }
attributes #10 = { nocallback nounwind }
attributes #11 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #12 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #13 = { nounwind allocsize(0,1) }
attributes #14 = { nounwind allocsize(1) }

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
!9 = distinct !{!9, !5, !6}
!10 = distinct !{!10, !5, !6}
!11 = !{i8 0, i8 2}
!12 = !{}
!13 = !{!"fpcr"}
!14 = distinct !{!14, !5, !6}
!15 = distinct !{!15, !5, !6}
