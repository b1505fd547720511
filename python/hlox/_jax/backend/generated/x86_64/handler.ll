; Made by `make native` from handler.c. Do not edit. 61a75d58f94bc8ed
; ModuleID = 'python/hlox/_jax/backend/handler.c'
source_filename = "python/hlox/_jax/backend/handler.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.XLA_FFI_TypeInfo = type { i64, ptr, ptr }
%struct.XLA_FFI_TypeId = type { i64 }
%struct._object = type { i64, ptr }
%struct.XLA_FFI_Error_Create_Args = type { i64, ptr, ptr, i32 }
%struct.XLA_FFI_State_Set_Args = type { i64, ptr, ptr, i32, ptr, ptr }
%struct.timespec = type { i64, i64 }
%struct.XLA_FFI_State_Get_Args = type { i64, ptr, ptr, i32, ptr, ptr }
%struct.hlox_context = type { ptr, ptr, i64, i64 }

@release_is_pending = internal global i8 0, align 1
@dropped = internal global ptr null, align 8
@spare = internal global [64 x ptr] zeroinitializer, align 16
@hlox_state_info = local_unnamed_addr global %struct.XLA_FFI_TypeInfo { i64 24, ptr null, ptr @drop }, align 8
@hlox_state_id = global %struct.XLA_FFI_TypeId zeroinitializer, align 8
@.str = private unnamed_addr constant [27 x i8] c"a call of hlox needs a key\00", align 1
@.str.1 = private unnamed_addr constant [14 x i8] c"out of memory\00", align 1
@hlox_find_entry = external global %struct._object, align 8
@.str.2 = private unnamed_addr constant [143 x i8] c"this executable calls code of hlox's that this process does not have; store it with jax.experimental.serialize_executable, or compile it again\00", align 1
@.str.3 = private unnamed_addr constant [30 x i8] c"out of memory for a workspace\00", align 1
@PyExc_KeyboardInterrupt = external local_unnamed_addr global ptr, align 8
@.str.4 = private unnamed_addr constant [12 x i8] c"interrupted\00", align 1
@hlox_describe_error = external global %struct._object, align 8
@.str.5 = private unnamed_addr constant [18 x i8] c"a callback failed\00", align 1

; Function Attrs: nounwind uwtable
define noundef i32 @hlox_release_dropped(ptr readnone captures(none) %0) #0 {
entry:
  store atomic i8 0, ptr @release_is_pending seq_cst, align 1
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
  tail call void @Py_DecRef(ptr noundef %6) #10
  tail call void @free(ptr noundef nonnull %state.036) #10
  %tobool.not = icmp eq ptr %5, null
  br i1 %tobool.not, label %for.cond.cleanup, label %for.cond1.preheader, !llvm.loop !3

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
  tail call void @free(ptr noundef %.sink) #10
  br label %cleanup

cleanup:                                          ; preds = %cleanup.sink.split, %for.body5
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, 64
  br i1 %exitcond.not, label %for.cond.cleanup4, label %land.rhs, !llvm.loop !6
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
  br i1 %7, label %while.end, label %cmpxchg.store_expected, !llvm.loop !7

while.end:                                        ; preds = %cmpxchg.store_expected, %entry
  %call = tail call i32 @Py_IsInitialized() #10
  %tobool.not = icmp eq i32 %call, 0
  br i1 %tobool.not, label %if.end, label %land.lhs.true

land.lhs.true:                                    ; preds = %while.end
  %8 = atomicrmw xchg ptr @release_is_pending, i8 1 seq_cst, align 1
  %loadedv3 = trunc i8 %8 to i1
  br i1 %loadedv3, label %if.end, label %if.then

if.then:                                          ; preds = %land.lhs.true
  %call4 = tail call i32 @Py_AddPendingCall(ptr noundef nonnull @hlox_release_dropped, ptr noundef null) #10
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
  %extension_start = getelementptr inbounds nuw i8, ptr %frame, i64 8
  %0 = load ptr, ptr %extension_start, align 8
  %tobool.not = icmp eq ptr %0, null
  br i1 %tobool.not, label %if.end, label %land.lhs.true

land.lhs.true:                                    ; preds = %entry
  %type = getelementptr inbounds nuw i8, ptr %0, i64 8
  %1 = load i32, ptr %type, align 8
  %cmp = icmp eq i32 %1, 1
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %land.lhs.true
  %metadata3 = getelementptr inbounds nuw i8, ptr %0, i64 24
  %2 = load ptr, ptr %metadata3, align 8
  %api_version = getelementptr inbounds nuw i8, ptr %2, i64 8
  store i64 24, ptr %api_version, align 8
  %.compoundliteral.sroa.2.0.api_version.sroa_idx = getelementptr inbounds nuw i8, ptr %2, i64 16
  store ptr null, ptr %.compoundliteral.sroa.2.0.api_version.sroa_idx, align 8
  %.compoundliteral.sroa.3.0.api_version.sroa_idx = getelementptr inbounds nuw i8, ptr %2, i64 24
  store i32 0, ptr %.compoundliteral.sroa.3.0.api_version.sroa_idx, align 8
  %.compoundliteral.sroa.4.0.api_version.sroa_idx = getelementptr inbounds nuw i8, ptr %2, i64 28
  store i32 3, ptr %.compoundliteral.sroa.4.0.api_version.sroa_idx, align 4
  %traits = getelementptr inbounds nuw i8, ptr %2, i64 32
  store i32 0, ptr %traits, align 8
  %state_type_id = getelementptr inbounds nuw i8, ptr %2, i64 40
  %3 = load i64, ptr @hlox_state_id, align 8
  store i64 %3, ptr %state_type_id, align 8
  br label %return

if.end:                                           ; preds = %land.lhs.true, %entry
  %stage = getelementptr inbounds nuw i8, ptr %frame, i64 32
  %4 = load i32, ptr %stage, align 8
  %cmp5 = icmp eq i32 %4, 0
  br i1 %cmp5, label %cond.true, label %cond.false

cond.true:                                        ; preds = %if.end
  %size.i = getelementptr inbounds nuw i8, ptr %frame, i64 136
  %5 = load i64, ptr %size.i, align 8
  %cmp.i = icmp slt i64 %5, 1
  br i1 %cmp.i, label %if.then.i, label %lor.lhs.false.i

lor.lhs.false.i:                                  ; preds = %cond.true
  %types.i = getelementptr inbounds nuw i8, ptr %frame, i64 144
  %6 = load ptr, ptr %types.i, align 8
  %7 = load i32, ptr %6, align 4
  %cmp2.not.i = icmp eq i32 %7, 4
  br i1 %cmp2.not.i, label %if.end.i, label %if.then.i

if.then.i:                                        ; preds = %lor.lhs.false.i, %cond.true
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i.i) #10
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
  %call.i.i = call ptr %10(ptr noundef nonnull %args.i.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i.i) #10
  br label %return

if.end.i:                                         ; preds = %lor.lhs.false.i
  %attrs4.i = getelementptr inbounds nuw i8, ptr %frame, i64 160
  %11 = load ptr, ptr %attrs4.i, align 8
  %12 = load ptr, ptr %11, align 8
  %call6.i = tail call noalias dereferenceable_or_null(32) ptr @calloc(i64 noundef 1, i64 noundef 32) #12
  %tobool.not.i = icmp eq ptr %call6.i, null
  br i1 %tobool.not.i, label %if.then7.i, label %if.end9.i

if.then7.i:                                       ; preds = %if.end.i
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i53.i) #10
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
  %call.i59.i = call ptr %15(ptr noundef nonnull %args.i53.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i53.i) #10
  br label %return

if.end9.i:                                        ; preds = %if.end.i
  %cmp12.i = icmp ne i64 %5, 1
  %is_whole.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 16
  %storedv.i = zext i1 %cmp12.i to i8
  store i8 %storedv.i, ptr %is_whole.i, align 8
  %call13.i = tail call i32 @PyGILState_Ensure() #10
  %16 = load ptr, ptr %12, align 8
  %len.i = getelementptr inbounds nuw i8, ptr %12, i64 8
  %17 = load i64, ptr %len.i, align 8
  %call14.i = tail call ptr @PyBytes_FromStringAndSize(ptr noundef %16, i64 noundef %17) #10
  %tobool15.not.i = icmp eq ptr %call14.i, null
  br i1 %tobool15.not.i, label %if.then24.critedge.i, label %cond.end.i

cond.end.i:                                       ; preds = %if.end9.i
  %call16.i = tail call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_find_entry, ptr noundef nonnull %call14.i, ptr noundef null) #10
  %tobool17.not.i = icmp eq ptr %call16.i, null
  br i1 %tobool17.not.i, label %if.then24.critedge.i, label %if.then18.i

if.then18.i:                                      ; preds = %cond.end.i
  %call19.i = tail call ptr @PyTuple_GetItem(ptr noundef nonnull %call16.i, i64 noundef 1) #10
  %call20.i = tail call ptr @PyLong_AsVoidPtr(ptr noundef %call19.i) #10
  store ptr %call20.i, ptr %call6.i, align 8
  %owner.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 8
  store ptr %call16.i, ptr %owner.i, align 8
  tail call void @Py_DecRef(ptr noundef nonnull %call14.i) #10
  tail call void @PyErr_Clear() #10
  tail call void @PyGILState_Release(i32 noundef %call13.i) #10
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #10
  store i64 48, ptr %args.i, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %args.i, i64 8
  store ptr null, ptr %extension_start.i, align 8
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
  %call29.i = call ptr %21(ptr noundef nonnull %args.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #10
  br label %return

if.then24.critedge.i:                             ; preds = %cond.end.i, %if.end9.i
  tail call void @Py_DecRef(ptr noundef %call14.i) #10
  tail call void @PyErr_Clear() #10
  tail call void @PyGILState_Release(i32 noundef %call13.i) #10
  tail call void @free(ptr noundef nonnull %call6.i) #10
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i60.i) #10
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
  %call.i66.i = call ptr %24(ptr noundef nonnull %args.i60.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i60.i) #10
  br label %return

cond.false:                                       ; preds = %if.end
  %call6 = tail call fastcc ptr @execute(ptr noundef nonnull %frame)
  br label %return

return:                                           ; preds = %if.then24.critedge.i, %if.then18.i, %if.then7.i, %if.then.i, %cond.false, %if.then
  %retval.0 = phi ptr [ null, %if.then ], [ %call6, %cond.false ], [ %call.i.i, %if.then.i ], [ %call.i59.i, %if.then7.i ], [ %call29.i, %if.then18.i ], [ %call.i66.i, %if.then24.critedge.i ]
  ret ptr %retval.0
}

; Function Attrs: nounwind uwtable
define internal fastcc ptr @execute(ptr noundef %frame) unnamed_addr #0 {
entry:
  %args.i20.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %now.i20.i = alloca %struct.timespec, align 8
  %now.i.i = alloca %struct.timespec, align 8
  %tmp.i3.i.i = alloca i32, align 4
  %tmp2.i.i.i = alloca i32, align 4
  %tmp.i.i.i = alloca i32, align 4
  %args.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %found = alloca %struct.XLA_FFI_State_Get_Args, align 8
  %context = alloca %struct.hlox_context, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %found) #10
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
  %call = call ptr %3(ptr noundef nonnull %found) #10
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.end, label %cleanup55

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
  %vla = alloca ptr, i64 %add7, align 16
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
  br i1 %exitcond.not.i, label %collect.exit, label %for.body.i, !llvm.loop !8

collect.exit:                                     ; preds = %if.end.i, %if.end
  %buffers.addr.0.lcssa.i = phi ptr [ %vla, %if.end ], [ %buffers.addr.1.i, %if.end.i ]
  %rets14 = getelementptr inbounds nuw i8, ptr %frame, i64 112
  %14 = load ptr, ptr %rets14, align 8
  %15 = load i64, ptr %size6, align 8
  %cmp6.i79 = icmp sgt i64 %15, 0
  br i1 %cmp6.i79, label %for.body.i81, label %collect.exit94

for.body.i81:                                     ; preds = %collect.exit, %if.end.i90
  %buffers.addr.08.i82 = phi ptr [ %buffers.addr.1.i91, %if.end.i90 ], [ %buffers.addr.0.lcssa.i, %collect.exit ]
  %i.07.i83 = phi i64 [ %inc.i92, %if.end.i90 ], [ 0, %collect.exit ]
  %arrayidx.i84 = getelementptr inbounds nuw ptr, ptr %14, i64 %i.07.i83
  %16 = load ptr, ptr %arrayidx.i84, align 8
  %dtype.i85 = getelementptr inbounds nuw i8, ptr %16, i64 16
  %17 = load i32, ptr %dtype.i85, align 8
  %cmp1.not.i86 = icmp eq i32 %17, 17
  br i1 %cmp1.not.i86, label %if.end.i90, label %if.then.i87

if.then.i87:                                      ; preds = %for.body.i81
  %data.i88 = getelementptr inbounds nuw i8, ptr %16, i64 24
  %18 = load ptr, ptr %data.i88, align 8
  %incdec.ptr.i89 = getelementptr inbounds nuw i8, ptr %buffers.addr.08.i82, i64 8
  store ptr %18, ptr %buffers.addr.08.i82, align 8
  br label %if.end.i90

if.end.i90:                                       ; preds = %if.then.i87, %for.body.i81
  %buffers.addr.1.i91 = phi ptr [ %incdec.ptr.i89, %if.then.i87 ], [ %buffers.addr.08.i82, %for.body.i81 ]
  %inc.i92 = add nuw nsw i64 %i.07.i83, 1
  %exitcond.not.i93 = icmp eq i64 %inc.i92, %15
  br i1 %exitcond.not.i93, label %collect.exit94, label %for.body.i81, !llvm.loop !8

collect.exit94:                                   ; preds = %if.end.i90, %collect.exit
  %workspace_bytes = getelementptr inbounds nuw i8, ptr %5, i64 8
  %19 = load i64, ptr %workspace_bytes, align 8
  %tobool18.not = icmp eq i64 %19, 0
  br i1 %tobool18.not, label %if.end24, label %for.body.i95

for.cond.cleanup.i:                               ; preds = %for.body.i95
  %20 = inttoptr i64 %21 to ptr
  br i1 %tobool.not.i, label %if.end.i97, label %land.lhs.true.i

for.body.i95:                                     ; preds = %collect.exit94, %for.body.i95
  %indvars.iv.i = phi i64 [ %indvars.iv.next.i, %for.body.i95 ], [ 0, %collect.exit94 ]
  %arrayidx.i96 = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv.i
  %21 = atomicrmw xchg ptr %arrayidx.i96, i64 0 seq_cst, align 8
  %indvars.iv.next.i = add nuw nsw i64 %indvars.iv.i, 1
  %cmp.i = icmp samesign ult i64 %indvars.iv.i, 63
  %tobool.not.i = icmp eq i64 %21, 0
  %22 = select i1 %cmp.i, i1 %tobool.not.i, i1 false
  br i1 %22, label %for.body.i95, label %for.cond.cleanup.i, !llvm.loop !9

land.lhs.true.i:                                  ; preds = %for.cond.cleanup.i
  %23 = load i64, ptr %20, align 64
  %cmp2.not.i = icmp slt i64 %23, %19
  br i1 %cmp2.not.i, label %if.end.i97, label %if.end24

if.end.i97:                                       ; preds = %land.lhs.true.i, %for.cond.cleanup.i
  call void @free(ptr noundef %20) #10
  %sub.i = add nsw i64 %19, 63
  %div.i = sdiv i64 %sub.i, 64
  %mul.i = shl nsw i64 %div.i, 6
  %add4.i = add i64 %mul.i, 64
  %call.i = call noalias align 64 ptr @aligned_alloc(i64 noundef 64, i64 noundef %add4.i) #13
  %tobool5.not.i = icmp eq ptr %call.i, null
  br i1 %tobool5.not.i, label %if.then22, label %if.then6.i

if.then6.i:                                       ; preds = %if.end.i97
  store i64 %mul.i, ptr %call.i, align 64
  br label %if.end24

if.then22:                                        ; preds = %if.end.i97
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #10
  store i64 28, ptr %args.i, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %args.i, i64 8
  store ptr null, ptr %extension_start.i, align 8
  %message.i = getelementptr inbounds nuw i8, ptr %args.i, i64 16
  store ptr @.str.3, ptr %message.i, align 8
  %errc.i = getelementptr inbounds nuw i8, ptr %args.i, i64 24
  store i32 8, ptr %errc.i, align 8
  %24 = getelementptr inbounds nuw i8, ptr %args.i, i64 28
  store i32 0, ptr %24, align 4
  %25 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i = getelementptr inbounds nuw i8, ptr %25, i64 48
  %26 = load ptr, ptr %XLA_FFI_Error_Create.i, align 8
  %call.i98 = call ptr %26(ptr noundef nonnull %args.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #10
  br label %cleanup51

if.end24:                                         ; preds = %if.then6.i, %land.lhs.true.i, %collect.exit94
  %workspace.0 = phi ptr [ null, %collect.exit94 ], [ %call.i, %if.then6.i ], [ %20, %land.lhs.true.i ]
  %tobool25.not = icmp eq ptr %workspace.0, null
  %bytes26 = getelementptr inbounds nuw i8, ptr %workspace.0, i64 64
  %cond = select i1 %tobool25.not, ptr null, ptr %bytes26
  call void @llvm.lifetime.start.p0(ptr nonnull %context) #10
  %27 = getelementptr inbounds nuw i8, ptr %context, i64 8
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %27, i8 0, i64 24, i1 false)
  store ptr %frame, ptr %context, align 8
  %flushes_denormals = getelementptr inbounds nuw i8, ptr %5, i64 32
  %28 = load i8, ptr %flushes_denormals, align 8, !range !10, !noundef !11
  %loadedv = trunc nuw i8 %28 to i1
  %conv.i = select i1 %loadedv, i64 40896, i64 8064
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i)
  %stmxcsr.i.i.i = load i32, ptr %tmp.i.i.i, align 4
  %and.i.i.i = and i32 %stmxcsr.i.i.i, -64
  %conv.i.i.i = zext i32 %and.i.i.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i)
  %cmp.not.i.i = icmp eq i64 %conv.i, %conv.i.i.i
  br i1 %cmp.not.i.i, label %hlox_enter_float_mode.exit, label %if.then.i.i

if.then.i.i:                                      ; preds = %if.end24
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i)
  %stmxcsr.i4.i.i = load i32, ptr %tmp.i3.i.i, align 4
  %and.i5.i.i = and i32 %stmxcsr.i4.i.i, 63
  %29 = trunc nuw nsw i64 %conv.i to i32
  %conv1.i.i.i = or disjoint i32 %and.i5.i.i, %29
  store i32 %conv1.i.i.i, ptr %tmp2.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i)
  br label %hlox_enter_float_mode.exit

hlox_enter_float_mode.exit:                       ; preds = %if.end24, %if.then.i.i
  %totals = getelementptr inbounds nuw i8, ptr %5, i64 16
  %30 = load ptr, ptr %totals, align 8
  %tobool29.not = icmp eq ptr %30, null
  br i1 %tobool29.not, label %cond.false32, label %cond.true30

cond.true30:                                      ; preds = %hlox_enter_float_mode.exit
  %kernel_count.i = getelementptr inbounds nuw i8, ptr %5, i64 24
  %31 = load i64, ptr %kernel_count.i, align 8
  %mul2.i = shl i64 %31, 4
  call void @llvm.memset.p0.i64(ptr align 8 %cond, i8 0, i64 %mul2.i, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i.i) #10
  %call.i.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i.i) #10
  %32 = load i64, ptr %now.i.i, align 8
  %tv_nsec.i.i = getelementptr inbounds nuw i8, ptr %now.i.i, i64 8
  %33 = load i64, ptr %tv_nsec.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i.i) #10
  %34 = load ptr, ptr %5, align 8
  %call3.i = call i32 %34(ptr noundef nonnull %vla, ptr noundef %cond, ptr noundef nonnull %context) #10
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i20.i) #10
  %call.i21.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i20.i) #10
  %35 = load i64, ptr %now.i20.i, align 8
  %tv_nsec.i23.i = getelementptr inbounds nuw i8, ptr %now.i20.i, i64 8
  %36 = load i64, ptr %tv_nsec.i23.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i20.i) #10
  %reass.add.i = sub i64 %35, %32
  %reass.mul.i = mul i64 %reass.add.i, 1000000000
  %add.i24.i = sub i64 %36, %33
  %sub.i99 = add i64 %add.i24.i, %reass.mul.i
  %37 = load ptr, ptr %totals, align 8
  %38 = atomicrmw add ptr %37, i64 %sub.i99 seq_cst, align 8
  %39 = load ptr, ptr %totals, align 8
  %arrayidx6.i = getelementptr inbounds nuw i8, ptr %39, i64 8
  %40 = atomicrmw add ptr %arrayidx6.i, i64 1 seq_cst, align 8
  %cmp25.i = icmp sgt i64 %31, 0
  br i1 %cmp25.i, label %for.body.preheader.i, label %cond.end34

for.body.preheader.i:                             ; preds = %cond.true30
  %mul.i101 = shl nuw i64 %31, 1
  %smax.i = call i64 @llvm.smax.i64(i64 %mul.i101, i64 1)
  br label %for.body.i102

for.body.i102:                                    ; preds = %for.body.i102, %for.body.preheader.i
  %i.026.i = phi i64 [ %inc.i103, %for.body.i102 ], [ 0, %for.body.preheader.i ]
  %arrayidx7.i = getelementptr inbounds nuw i64, ptr %bytes26, i64 %i.026.i
  %41 = load i64, ptr %arrayidx7.i, align 8
  %42 = load ptr, ptr %totals, align 8
  %43 = getelementptr inbounds nuw i64, ptr %42, i64 %i.026.i
  %arrayidx9.i = getelementptr inbounds nuw i8, ptr %43, i64 16
  %44 = atomicrmw add ptr %arrayidx9.i, i64 %41 seq_cst, align 8
  %inc.i103 = add nuw nsw i64 %i.026.i, 1
  %exitcond.not.i104 = icmp eq i64 %inc.i103, %smax.i
  br i1 %exitcond.not.i104, label %cond.end34, label %for.body.i102, !llvm.loop !12

cond.false32:                                     ; preds = %hlox_enter_float_mode.exit
  %45 = load ptr, ptr %5, align 8
  %call33 = call i32 %45(ptr noundef nonnull %vla, ptr noundef %cond, ptr noundef nonnull %context) #10
  br label %cond.end34

cond.end34:                                       ; preds = %for.body.i102, %cond.true30, %cond.false32
  %cond35 = phi i32 [ %call33, %cond.false32 ], [ %call3.i, %cond.true30 ], [ %call3.i, %for.body.i102 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i32 %and.i.i.i, %and.i.i
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i105

if.then.i105:                                     ; preds = %cond.end34
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i)
  %stmxcsr.i4.i = load i32, ptr %tmp.i3.i, align 4
  %and.i5.i = and i32 %stmxcsr.i4.i, 63
  %conv1.i.i = or disjoint i32 %and.i5.i, %and.i.i.i
  store i32 %conv1.i.i, ptr %tmp2.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %cond.end34, %if.then.i105
  br i1 %tobool25.not, label %return_workspace.exit, label %for.body.preheader.i108

for.body.preheader.i108:                          ; preds = %hlox_set_float_mode.exit
  %46 = ptrtoint ptr %workspace.0 to i64
  br label %for.body.i109

for.cond.cleanup.loopexit.i:                      ; preds = %for.body.i109
  %47 = inttoptr i64 %48 to ptr
  br label %return_workspace.exit

for.body.i109:                                    ; preds = %for.body.i109, %for.body.preheader.i108
  %indvars.iv.i110 = phi i64 [ 0, %for.body.preheader.i108 ], [ %indvars.iv.next.i112, %for.body.i109 ]
  %workspace.addr.07.i = phi i64 [ %46, %for.body.preheader.i108 ], [ %48, %for.body.i109 ]
  %arrayidx.i111 = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv.i110
  %48 = atomicrmw xchg ptr %arrayidx.i111, i64 %workspace.addr.07.i seq_cst, align 8
  %indvars.iv.next.i112 = add nuw nsw i64 %indvars.iv.i110, 1
  %cmp.i113 = icmp samesign ult i64 %indvars.iv.i110, 63
  %tobool.i = icmp ne i64 %48, 0
  %49 = select i1 %cmp.i113, i1 %tobool.i, i1 false
  br i1 %49, label %for.body.i109, label %for.cond.cleanup.loopexit.i, !llvm.loop !13

return_workspace.exit:                            ; preds = %hlox_set_float_mode.exit, %for.cond.cleanup.loopexit.i
  %workspace.addr.0.lcssa.i = phi ptr [ null, %hlox_set_float_mode.exit ], [ %47, %for.cond.cleanup.loopexit.i ]
  call void @free(ptr noundef %workspace.addr.0.lcssa.i) #10
  %cmp.not = icmp eq i32 %cond35, 1
  %error46 = getelementptr inbounds nuw i8, ptr %context, i64 8
  br i1 %cmp.not, label %if.end44, label %if.then37

if.then37:                                        ; preds = %return_workspace.exit
  %cmp38 = icmp eq i32 %cond35, 0
  %50 = load ptr, ptr %error46, align 8
  %cond43 = select i1 %cmp38, ptr null, ptr %50
  br label %cleanup

if.end44:                                         ; preds = %return_workspace.exit
  %call45 = call i32 @PyGILState_Ensure() #10
  %51 = load ptr, ptr %error46, align 8
  %call.i115 = call i32 @gettid() #10
  %call1.i = call i32 @getpid() #10
  %cmp.i116 = icmp eq i32 %call.i115, %call1.i
  br i1 %cmp.i116, label %land.lhs.true.i119, label %if.end.i117

land.lhs.true.i119:                               ; preds = %if.end44
  %52 = load ptr, ptr @PyExc_KeyboardInterrupt, align 8
  %call2.i = call i32 @PyErr_GivenExceptionMatches(ptr noundef %51, ptr noundef %52) #10
  %tobool.not.i120 = icmp eq i32 %call2.i, 0
  br i1 %tobool.not.i120, label %if.end.i117, label %if.then.i121

if.then.i121:                                     ; preds = %land.lhs.true.i119
  call void @Py_DecRef(ptr noundef %51) #10
  %call3.i122 = call i64 @PyThread_get_thread_ident() #10
  %53 = load ptr, ptr @PyExc_KeyboardInterrupt, align 8
  %call4.i = call i32 @PyThreadState_SetAsyncExc(i64 noundef %call3.i122, ptr noundef %53) #10
  %is_whole.i = getelementptr inbounds nuw i8, ptr %4, i64 16
  %54 = load i8, ptr %is_whole.i, align 8, !range !10, !noundef !11
  %loadedv.i = trunc nuw i8 %54 to i1
  br i1 %loadedv.i, label %python_failure.exit, label %cond.false.i

cond.false.i:                                     ; preds = %if.then.i121
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i.i) #10
  store i64 28, ptr %args.i.i, align 8
  %extension_start.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 8
  store ptr null, ptr %extension_start.i.i, align 8
  %message.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 16
  store ptr @.str.4, ptr %message.i.i, align 8
  %errc.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 24
  store i32 1, ptr %errc.i.i, align 8
  %55 = getelementptr inbounds nuw i8, ptr %args.i.i, i64 28
  store i32 0, ptr %55, align 4
  %56 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i.i = getelementptr inbounds nuw i8, ptr %56, i64 48
  %57 = load ptr, ptr %XLA_FFI_Error_Create.i.i, align 8
  %call.i.i123 = call ptr %57(ptr noundef nonnull %args.i.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i.i) #10
  br label %python_failure.exit

if.end.i117:                                      ; preds = %land.lhs.true.i119, %if.end44
  %call6.i = call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_describe_error, ptr noundef %51, ptr noundef null) #10
  call void @PyErr_Clear() #10
  %tobool7.not.i = icmp eq ptr %call6.i, null
  br i1 %tobool7.not.i, label %cond.end11.i, label %cond.true8.i

cond.true8.i:                                     ; preds = %if.end.i117
  %call9.i = call ptr @PyBytes_AsString(ptr noundef nonnull %call6.i) #10
  br label %cond.end11.i

cond.end11.i:                                     ; preds = %cond.true8.i, %if.end.i117
  %cond12.i = phi ptr [ %call9.i, %cond.true8.i ], [ @.str.5, %if.end.i117 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i20.i) #10
  store i64 28, ptr %args.i20.i, align 8
  %extension_start.i21.i = getelementptr inbounds nuw i8, ptr %args.i20.i, i64 8
  store ptr null, ptr %extension_start.i21.i, align 8
  %message.i22.i = getelementptr inbounds nuw i8, ptr %args.i20.i, i64 16
  store ptr %cond12.i, ptr %message.i22.i, align 8
  %errc.i23.i = getelementptr inbounds nuw i8, ptr %args.i20.i, i64 24
  store i32 13, ptr %errc.i23.i, align 8
  %58 = getelementptr inbounds nuw i8, ptr %args.i20.i, i64 28
  store i32 0, ptr %58, align 4
  %59 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i25.i = getelementptr inbounds nuw i8, ptr %59, i64 48
  %60 = load ptr, ptr %XLA_FFI_Error_Create.i25.i, align 8
  %call.i26.i = call ptr %60(ptr noundef nonnull %args.i20.i) #10
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i20.i) #10
  call void @Py_DecRef(ptr noundef %call6.i) #10
  call void @Py_DecRef(ptr noundef %51) #10
  br label %python_failure.exit

python_failure.exit:                              ; preds = %if.then.i121, %cond.false.i, %cond.end11.i
  %retval.0.i118 = phi ptr [ %call.i26.i, %cond.end11.i ], [ %call.i.i123, %cond.false.i ], [ null, %if.then.i121 ]
  call void @PyGILState_Release(i32 noundef %call45) #10
  br label %cleanup

cleanup:                                          ; preds = %python_failure.exit, %if.then37
  %retval.0 = phi ptr [ %cond43, %if.then37 ], [ %retval.0.i118, %python_failure.exit ]
  call void @llvm.lifetime.end.p0(ptr nonnull %context) #10
  br label %cleanup51

cleanup51:                                        ; preds = %cleanup, %if.then22
  %retval.1 = phi ptr [ %retval.0, %cleanup ], [ %call.i98, %if.then22 ]
  call void @llvm.stackrestore.p0(ptr %8)
  br label %cleanup55

cleanup55:                                        ; preds = %entry, %cleanup51
  %retval.2 = phi ptr [ %retval.1, %cleanup51 ], [ %call, %entry ]
  call void @llvm.lifetime.end.p0(ptr nonnull %found) #10
  ret ptr %retval.2
}

declare i32 @Py_IsInitialized() local_unnamed_addr #3

declare i32 @Py_AddPendingCall(ptr noundef, ptr noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #4

declare i32 @PyGILState_Ensure() local_unnamed_addr #3

declare ptr @PyBytes_FromStringAndSize(ptr noundef, i64 noundef) local_unnamed_addr #3

declare ptr @PyObject_CallFunctionObjArgs(ptr noundef, ...) local_unnamed_addr #3

declare ptr @PyLong_AsVoidPtr(ptr noundef) local_unnamed_addr #3

declare ptr @PyTuple_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #3

declare void @PyErr_Clear() local_unnamed_addr #3

declare void @PyGILState_Release(i32 noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare ptr @llvm.stacksave.p0() #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) #6

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @aligned_alloc(i64 allocalign noundef, i64 noundef) local_unnamed_addr #7

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #8

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #9

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #10

; Function Attrs: nounwind
declare i32 @gettid() local_unnamed_addr #8

; Function Attrs: nounwind
declare i32 @getpid() local_unnamed_addr #8

declare i32 @PyErr_GivenExceptionMatches(ptr noundef, ptr noundef) local_unnamed_addr #3

declare i32 @PyThreadState_SetAsyncExc(i64 noundef, ptr noundef) local_unnamed_addr #3

declare i64 @PyThread_get_thread_ident() local_unnamed_addr #3

declare ptr @PyBytes_AsString(ptr noundef) local_unnamed_addr #3

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smax.i64(i64, i64) #11

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #6 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #7 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { nounwind memory(argmem: write) }
attributes #10 = { nounwind }
attributes #11 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #12 = { nounwind allocsize(0,1) }
attributes #13 = { nounwind allocsize(1) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
!7 = distinct !{!7, !4, !5}
!8 = distinct !{!8, !4, !5}
!9 = distinct !{!9, !4, !5}
!10 = !{i8 0, i8 2}
!11 = !{}
!12 = distinct !{!12, !4, !5}
!13 = distinct !{!13, !4, !5}
