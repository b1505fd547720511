; Made by `make native` from handler.c. Do not edit. cddd8def32978b46
; ModuleID = 'python/hlox/_jax/backend/handler.c'
source_filename = "python/hlox/_jax/backend/handler.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.XLA_FFI_TypeInfo = type { i64, ptr, ptr }
%struct.XLA_FFI_TypeId = type { i64 }
%struct._object = type { i64, ptr }
%struct._longobject = type opaque
%struct.timespec = type { i64, i64 }
%struct.XLA_FFI_Error_Create_Args = type { i64, ptr, ptr, i32 }
%struct.XLA_FFI_State_Set_Args = type { i64, ptr, ptr, i32, ptr, ptr }
%struct.XLA_FFI_State_Get_Args = type { i64, ptr, ptr, i32, ptr, ptr }
%struct.hlox_run = type { %struct.hlox_context, i8, i64, i64, i64 }
%struct.hlox_context = type { ptr, ptr, i64, i64 }

@release_is_pending = internal global i8 0, align 1
@dropped = internal global ptr null, align 8
@spare = internal global [64 x ptr] zeroinitializer, align 16
@hlox_state_info = local_unnamed_addr global %struct.XLA_FFI_TypeInfo { i64 24, ptr null, ptr @drop }, align 8
@announcements = internal global i32 0, align 4
@gates_opened = internal global i64 0, align 8
@hlox_state_id = global %struct.XLA_FFI_TypeId zeroinitializer, align 8
@gates_reached = internal global i64 0, align 8
@.str = private unnamed_addr constant [27 x i8] c"a call of hlox needs a key\00", align 1
@.str.1 = private unnamed_addr constant [14 x i8] c"out of memory\00", align 1
@hlox_find_entry = external global %struct._object, align 8
@.str.2 = private unnamed_addr constant [143 x i8] c"this executable calls code of hlox's that this process does not have; store it with jax.experimental.serialize_executable, or compile it again\00", align 1
@.str.3 = private unnamed_addr constant [8 x i8] c"exiting\00", align 1
@.str.4 = private unnamed_addr constant [43 x i8] c"Ctrl-C stopped the call that computes this\00", align 1
@hlox_interpret = external global %struct._object, align 8
@.str.5 = private unnamed_addr constant [3 x i8] c"On\00", align 1
@bytes_of.sizes = internal unnamed_addr constant [19 x i8] c"\00\01\01\02\04\08\01\02\04\08\02\04\08\00\00\08\02\00\10", align 16
@.str.6 = private unnamed_addr constant [12 x i8] c"interrupted\00", align 1
@hlox_describe_error = external global %struct._object, align 8
@.str.7 = private unnamed_addr constant [18 x i8] c"a callback failed\00", align 1
@hlox_is_interruption = external global %struct._object, align 8
@_Py_TrueStruct = external global %struct._longobject, align 1
@__const.await_announcement.a_while = private unnamed_addr constant %struct.timespec { i64 0, i64 100000000 }, align 8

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
  %workspace_bytes = getelementptr inbounds nuw i8, ptr %3, i64 24
  %4 = load i64, ptr %workspace_bytes, align 8
  %tobool3.not = icmp eq i64 %4, 0
  br i1 %tobool3.not, label %for.cond.cleanup4, label %for.body5

for.cond.cleanup4:                                ; preds = %cleanup, %land.rhs
  %next_dropped = getelementptr inbounds nuw i8, ptr %state.036, i64 24
  %5 = load ptr, ptr %next_dropped, align 8
  %owner = getelementptr inbounds nuw i8, ptr %state.036, i64 8
  %6 = load ptr, ptr %owner, align 8
  tail call void @Py_DecRef(ptr noundef %6) #13
  tail call void @free(ptr noundef nonnull %state.036) #13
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
  %workspace_bytes10 = getelementptr inbounds nuw i8, ptr %10, i64 24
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
  tail call void @free(ptr noundef %.sink) #13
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
  %call = tail call i32 @Py_IsInitialized() #13
  %tobool.not = icmp eq i32 %call, 0
  br i1 %tobool.not, label %if.end, label %land.lhs.true

land.lhs.true:                                    ; preds = %while.end
  %8 = atomicrmw xchg ptr @release_is_pending, i8 1 seq_cst, align 1
  %loadedv3 = trunc i8 %8 to i1
  br i1 %loadedv3, label %if.end, label %if.then

if.then:                                          ; preds = %land.lhs.true
  %call4 = tail call i32 @Py_AddPendingCall(ptr noundef nonnull @hlox_release_dropped, ptr noundef null) #13
  br label %if.end

if.end:                                           ; preds = %if.then, %land.lhs.true, %while.end
  ret void
}

; Function Attrs: nounwind uwtable
define void @hlox_announce() local_unnamed_addr #0 {
entry:
  %0 = atomicrmw add ptr @announcements, i32 1 seq_cst, align 4
  %call = tail call i64 (i64, ...) @syscall(i64 noundef 202, ptr noundef nonnull @announcements, i32 noundef 129, i32 noundef 2147483647) #13
  ret void
}

; Function Attrs: nounwind
declare i64 @syscall(i64 noundef, ...) local_unnamed_addr #4

; Function Attrs: nounwind uwtable
define void @hlox_open_gate() local_unnamed_addr #0 {
entry:
  %0 = atomicrmw add ptr @gates_opened, i64 1 seq_cst, align 8
  %1 = atomicrmw add ptr @announcements, i32 1 seq_cst, align 4
  %call.i = tail call i64 (i64, ...) @syscall(i64 noundef 202, ptr noundef nonnull @announcements, i32 noundef 129, i32 noundef 2147483647) #13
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
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i.i) #13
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
  %call.i.i = call ptr %10(ptr noundef nonnull %args.i.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i.i) #13
  br label %return

if.end.i7:                                        ; preds = %lor.lhs.false.i6
  %attrs4.i = getelementptr inbounds nuw i8, ptr %frame, i64 160
  %11 = load ptr, ptr %attrs4.i, align 8
  %12 = load ptr, ptr %11, align 8
  %call6.i = tail call noalias dereferenceable_or_null(32) ptr @calloc(i64 noundef 1, i64 noundef 32) #14
  %tobool.not.i8 = icmp eq ptr %call6.i, null
  br i1 %tobool.not.i8, label %if.then7.i, label %if.end9.i

if.then7.i:                                       ; preds = %if.end.i7
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i53.i) #13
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
  %call.i59.i = call ptr %15(ptr noundef nonnull %args.i53.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i53.i) #13
  br label %return

if.end9.i:                                        ; preds = %if.end.i7
  %cmp12.i = icmp ne i64 %5, 1
  %is_whole.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 16
  %storedv.i = zext i1 %cmp12.i to i8
  store i8 %storedv.i, ptr %is_whole.i, align 8
  %call13.i = tail call i32 @PyGILState_Ensure() #13
  %16 = load ptr, ptr %12, align 8
  %len.i = getelementptr inbounds nuw i8, ptr %12, i64 8
  %17 = load i64, ptr %len.i, align 8
  %call14.i = tail call ptr @PyBytes_FromStringAndSize(ptr noundef %16, i64 noundef %17) #13
  %tobool15.not.i = icmp eq ptr %call14.i, null
  br i1 %tobool15.not.i, label %if.then24.critedge.i, label %cond.end.i

cond.end.i:                                       ; preds = %if.end9.i
  %call16.i = tail call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_find_entry, ptr noundef nonnull %call14.i, ptr noundef null) #13
  %tobool17.not.i = icmp eq ptr %call16.i, null
  br i1 %tobool17.not.i, label %if.then24.critedge.i, label %if.then18.i

if.then18.i:                                      ; preds = %cond.end.i
  %call19.i = tail call ptr @PyTuple_GetItem(ptr noundef nonnull %call16.i, i64 noundef 1) #13
  %call20.i = tail call ptr @PyLong_AsVoidPtr(ptr noundef %call19.i) #13
  store ptr %call20.i, ptr %call6.i, align 8
  %owner.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 8
  store ptr %call16.i, ptr %owner.i, align 8
  tail call void @Py_DecRef(ptr noundef nonnull %call14.i) #13
  tail call void @PyErr_Clear() #13
  tail call void @PyGILState_Release(i32 noundef %call13.i) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #13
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
  %call29.i = call ptr %21(ptr noundef nonnull %args.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #13
  br label %return

if.then24.critedge.i:                             ; preds = %cond.end.i, %if.end9.i
  tail call void @Py_DecRef(ptr noundef %call14.i) #13
  tail call void @PyErr_Clear() #13
  tail call void @PyGILState_Release(i32 noundef %call13.i) #13
  tail call void @free(ptr noundef nonnull %call6.i) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i60.i) #13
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
  %call.i66.i = call ptr %24(ptr noundef nonnull %args.i60.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i60.i) #13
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
  %args.i245 = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %now.i = alloca %struct.timespec, align 8
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %tmp.i3.i.i222 = alloca i32, align 4
  %tmp2.i.i.i223 = alloca i32, align 4
  %tmp.i.i.i224 = alloca i32, align 4
  %args.i215 = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i189 = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %a_while.i = alloca %struct.timespec, align 8
  %args.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %tmp.i3.i.i = alloca i32, align 4
  %tmp2.i.i.i = alloca i32, align 4
  %tmp.i.i.i = alloca i32, align 4
  %type.i.i = alloca ptr, align 8
  %value.i.i = alloca ptr, align 8
  %traceback.i.i = alloca ptr, align 8
  %tmp.i3.i.i.i = alloca i32, align 4
  %tmp2.i.i.i.i = alloca i32, align 4
  %tmp.i.i.i.i = alloca i32, align 4
  %args.i.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %found = alloca %struct.XLA_FFI_State_Get_Args, align 8
  %run = alloca %struct.hlox_run, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %found) #13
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
  %call = call ptr %3(ptr noundef nonnull %found) #13
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.end, label %cleanup118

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
  %cmp6.i169 = icmp sgt i64 %15, 0
  br i1 %cmp6.i169, label %for.body.i171, label %collect.exit184

for.body.i171:                                    ; preds = %collect.exit, %if.end.i180
  %buffers.addr.08.i172 = phi ptr [ %buffers.addr.1.i181, %if.end.i180 ], [ %buffers.addr.0.lcssa.i, %collect.exit ]
  %i.07.i173 = phi i64 [ %inc.i182, %if.end.i180 ], [ 0, %collect.exit ]
  %arrayidx.i174 = getelementptr inbounds nuw ptr, ptr %14, i64 %i.07.i173
  %16 = load ptr, ptr %arrayidx.i174, align 8
  %dtype.i175 = getelementptr inbounds nuw i8, ptr %16, i64 16
  %17 = load i32, ptr %dtype.i175, align 8
  %cmp1.not.i176 = icmp eq i32 %17, 17
  br i1 %cmp1.not.i176, label %if.end.i180, label %if.then.i177

if.then.i177:                                     ; preds = %for.body.i171
  %data.i178 = getelementptr inbounds nuw i8, ptr %16, i64 24
  %18 = load ptr, ptr %data.i178, align 8
  %incdec.ptr.i179 = getelementptr inbounds nuw i8, ptr %buffers.addr.08.i172, i64 8
  store ptr %18, ptr %buffers.addr.08.i172, align 8
  br label %if.end.i180

if.end.i180:                                      ; preds = %if.then.i177, %for.body.i171
  %buffers.addr.1.i181 = phi ptr [ %incdec.ptr.i179, %if.then.i177 ], [ %buffers.addr.08.i172, %for.body.i171 ]
  %inc.i182 = add nuw nsw i64 %i.07.i173, 1
  %exitcond.not.i183 = icmp eq i64 %inc.i182, %15
  br i1 %exitcond.not.i183, label %collect.exit184, label %for.body.i171, !llvm.loop !8

collect.exit184:                                  ; preds = %if.end.i180, %collect.exit
  %atomic-load = load atomic i32, ptr @announcements seq_cst, align 4
  %is_interpreted = getelementptr inbounds nuw i8, ptr %5, i64 16
  %failure = getelementptr inbounds nuw i8, ptr %5, i64 8
  br label %for.cond

for.cond:                                         ; preds = %if.end30, %collect.exit184
  %seen.0 = phi i32 [ %atomic-load, %collect.exit184 ], [ %atomic-load.i, %if.end30 ]
  %atomic-load18 = load atomic ptr, ptr %5 seq_cst, align 8
  %tobool19.not.not = icmp eq ptr %atomic-load18, null
  br i1 %tobool19.not.not, label %for.body, label %for.end

for.body:                                         ; preds = %for.cond
  %atomic-load20 = load atomic i8, ptr %is_interpreted seq_cst, align 1
  %loadedv = trunc i8 %atomic-load20 to i1
  br i1 %loadedv, label %if.then21, label %if.end23

if.then21:                                        ; preds = %for.body
  %call.i = call i32 @Py_IsInitialized() #13
  %tobool.not.i = icmp eq i32 %call.i, 0
  br i1 %tobool.not.i, label %if.then.i186, label %if.end.i185

if.then.i186:                                     ; preds = %if.then21
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i.i) #13
  store i64 28, ptr %args.i.i, align 8
  %extension_start.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 8
  store ptr null, ptr %extension_start.i.i, align 8
  %message.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 16
  store ptr @.str.3, ptr %message.i.i, align 8
  %errc.i.i = getelementptr inbounds nuw i8, ptr %args.i.i, i64 24
  store i32 1, ptr %errc.i.i, align 8
  %19 = getelementptr inbounds nuw i8, ptr %args.i.i, i64 28
  store i32 0, ptr %19, align 4
  %20 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i.i = getelementptr inbounds nuw i8, ptr %20, i64 48
  %21 = load ptr, ptr %XLA_FFI_Error_Create.i.i, align 8
  %call.i.i = call ptr %21(ptr noundef nonnull %args.i.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i.i) #13
  br label %cleanup115

if.end.i185:                                      ; preds = %if.then21
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i.i)
  %stmxcsr.i.i.i.i = load i32, ptr %tmp.i.i.i.i, align 4
  %and.i.i.i.i = and i32 %stmxcsr.i.i.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i.i)
  %cmp.not.i.i.i = icmp eq i32 %and.i.i.i.i, 8064
  br i1 %cmp.not.i.i.i, label %hlox_enter_float_mode.exit.i, label %if.then.i.i.i

if.then.i.i.i:                                    ; preds = %if.end.i185
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i.i)
  %stmxcsr.i4.i.i.i = load i32, ptr %tmp.i3.i.i.i, align 4
  %and.i5.i.i.i = and i32 %stmxcsr.i4.i.i.i, 63
  %conv1.i.i.i.i = or disjoint i32 %and.i5.i.i.i, 8064
  store i32 %conv1.i.i.i.i, ptr %tmp2.i.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i.i)
  br label %hlox_enter_float_mode.exit.i

hlox_enter_float_mode.exit.i:                     ; preds = %if.then.i.i.i, %if.end.i185
  %call3.i = call i32 @PyGILState_Ensure() #13
  %owner.i = getelementptr inbounds nuw i8, ptr %4, i64 8
  %22 = load ptr, ptr %owner.i, align 8
  %23 = ptrtoint ptr %vla to i64
  %call4.i = call ptr (ptr, ptr, ...) @PyObject_CallFunction(ptr noundef nonnull @hlox_interpret, ptr noundef nonnull @.str.5, ptr noundef %22, i64 noundef %23) #13
  call void @Py_DecRef(ptr noundef %call4.i) #13
  %tobool5.not.i = icmp eq ptr %call4.i, null
  br i1 %tobool5.not.i, label %cond.false.i, label %cond.end.i

cond.false.i:                                     ; preds = %hlox_enter_float_mode.exit.i
  call void @llvm.lifetime.start.p0(ptr nonnull %type.i.i) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %value.i.i) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %traceback.i.i) #13
  call void @PyErr_Fetch(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #13
  call void @PyErr_NormalizeException(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #13
  %24 = load ptr, ptr %traceback.i.i, align 8
  %tobool.not.i.i = icmp eq ptr %24, null
  br i1 %tobool.not.i.i, label %hlox_take_exception.exit.i, label %if.then.i.i

if.then.i.i:                                      ; preds = %cond.false.i
  %25 = load ptr, ptr %value.i.i, align 8
  %call.i12.i = call i32 @PyException_SetTraceback(ptr noundef %25, ptr noundef nonnull %24) #13
  br label %hlox_take_exception.exit.i

hlox_take_exception.exit.i:                       ; preds = %if.then.i.i, %cond.false.i
  %26 = load ptr, ptr %type.i.i, align 8
  call void @Py_DecRef(ptr noundef %26) #13
  %27 = load ptr, ptr %traceback.i.i, align 8
  call void @Py_DecRef(ptr noundef %27) #13
  %28 = load ptr, ptr %value.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %traceback.i.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %value.i.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %type.i.i) #13
  %call7.i = call fastcc ptr @python_failure(ptr noundef readonly %frame, ptr noundef nonnull readonly %4, i32 noundef 1, ptr noundef %28)
  br label %cond.end.i

cond.end.i:                                       ; preds = %hlox_take_exception.exit.i, %hlox_enter_float_mode.exit.i
  %cond.i = phi ptr [ %call7.i, %hlox_take_exception.exit.i ], [ null, %hlox_enter_float_mode.exit.i ]
  call void @PyGILState_Release(i32 noundef %call3.i) #13
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i)
  %stmxcsr.i.i.i = load i32, ptr %tmp.i.i.i, align 4
  %and.i.i.i = and i32 %stmxcsr.i.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i)
  %cmp.not.i.i = icmp eq i32 %and.i.i.i.i, %and.i.i.i
  br i1 %cmp.not.i.i, label %cleanup115, label %if.then.i13.i

if.then.i13.i:                                    ; preds = %cond.end.i
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i)
  %stmxcsr.i4.i.i = load i32, ptr %tmp.i3.i.i, align 4
  %and.i5.i.i = and i32 %stmxcsr.i4.i.i, 63
  %conv1.i.i.i = or disjoint i32 %and.i5.i.i, %and.i.i.i.i
  store i32 %conv1.i.i.i, ptr %tmp2.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i)
  br label %cleanup115

if.end23:                                         ; preds = %for.body
  %atomic-load24 = load atomic ptr, ptr %failure seq_cst, align 8
  %tobool25.not = icmp eq ptr %atomic-load24, null
  br i1 %tobool25.not, label %if.end30, label %if.then26

if.then26:                                        ; preds = %if.end23
  %atomic-load28 = load atomic ptr, ptr %failure seq_cst, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #13
  store i64 28, ptr %args.i, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %args.i, i64 8
  store ptr null, ptr %extension_start.i, align 8
  %message.i = getelementptr inbounds nuw i8, ptr %args.i, i64 16
  store ptr %atomic-load28, ptr %message.i, align 8
  %errc.i = getelementptr inbounds nuw i8, ptr %args.i, i64 24
  store i32 13, ptr %errc.i, align 8
  %29 = getelementptr inbounds nuw i8, ptr %args.i, i64 28
  store i32 0, ptr %29, align 4
  %30 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i = getelementptr inbounds nuw i8, ptr %30, i64 48
  %31 = load ptr, ptr %XLA_FFI_Error_Create.i, align 8
  %call.i187 = call ptr %31(ptr noundef nonnull %args.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #13
  br label %cleanup115

if.end30:                                         ; preds = %if.end23
  call void @llvm.lifetime.start.p0(ptr nonnull %a_while.i) #13
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %a_while.i, ptr noundef nonnull align 8 dereferenceable(16) @__const.await_announcement.a_while, i64 16, i1 false)
  %call.i188 = call i64 (i64, ...) @syscall(i64 noundef 202, ptr noundef nonnull @announcements, i32 noundef 128, i32 noundef %seen.0, ptr noundef nonnull %a_while.i) #13
  %atomic-load.i = load atomic i32, ptr @announcements seq_cst, align 4
  %call1.i = call i32 @Py_IsInitialized() #13
  %tobool.i.not = icmp eq i32 %call1.i, 0
  call void @llvm.lifetime.end.p0(ptr nonnull %a_while.i) #13
  br i1 %tobool.i.not, label %if.then32, label %for.cond, !llvm.loop !9

if.then32:                                        ; preds = %if.end30
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i189) #13
  store i64 28, ptr %args.i189, align 8
  %extension_start.i190 = getelementptr inbounds nuw i8, ptr %args.i189, i64 8
  store ptr null, ptr %extension_start.i190, align 8
  %message.i191 = getelementptr inbounds nuw i8, ptr %args.i189, i64 16
  store ptr @.str.3, ptr %message.i191, align 8
  %errc.i192 = getelementptr inbounds nuw i8, ptr %args.i189, i64 24
  store i32 1, ptr %errc.i192, align 8
  %32 = getelementptr inbounds nuw i8, ptr %args.i189, i64 28
  store i32 0, ptr %32, align 4
  %33 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i194 = getelementptr inbounds nuw i8, ptr %33, i64 48
  %34 = load ptr, ptr %XLA_FFI_Error_Create.i194, align 8
  %call.i195 = call ptr %34(ptr noundef nonnull %args.i189) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i189) #13
  br label %cleanup115

for.end:                                          ; preds = %for.cond
  %traced = getelementptr inbounds nuw i8, ptr %5, i64 48
  %atomic-load35 = load atomic ptr, ptr %traced seq_cst, align 8
  %tobool36.not = icmp eq ptr %atomic-load35, null
  %cond = select i1 %tobool36.not, ptr %5, ptr %atomic-load35
  %35 = load i64, ptr %size6, align 8
  %cmp259 = icmp sgt i64 %35, 0
  br i1 %cmp259, label %for.body41, label %for.cond.cleanup40

for.cond.cleanup40:                               ; preds = %ask_for_huge_pages.exit, %for.end
  %workspace_bytes = getelementptr inbounds nuw i8, ptr %cond, i64 24
  %36 = load i64, ptr %workspace_bytes, align 8
  %tobool47.not = icmp eq i64 %36, 0
  br i1 %tobool47.not, label %if.end53, label %for.body.i206

for.body41:                                       ; preds = %for.end, %ask_for_huge_pages.exit
  %37 = phi i64 [ %48, %ask_for_huge_pages.exit ], [ %35, %for.end ]
  %i.0260 = phi i64 [ %inc, %ask_for_huge_pages.exit ], [ 0, %for.end ]
  %38 = load ptr, ptr %rets14, align 8
  %arrayidx = getelementptr inbounds nuw ptr, ptr %38, i64 %i.0260
  %39 = load ptr, ptr %arrayidx, align 8
  %data = getelementptr inbounds nuw i8, ptr %39, i64 24
  %40 = load ptr, ptr %data, align 8
  %dtype.i196 = getelementptr inbounds nuw i8, ptr %39, i64 16
  %41 = load i32, ptr %dtype.i196, align 8
  %cmp.i = icmp ult i32 %41, 19
  br i1 %cmp.i, label %cond.true.i, label %cond.end.i197

cond.true.i:                                      ; preds = %for.body41
  %conv.i = zext nneg i32 %41 to i64
  %arrayidx.i202 = getelementptr inbounds nuw i8, ptr @bytes_of.sizes, i64 %conv.i
  %42 = load i8, ptr %arrayidx.i202, align 1
  %43 = zext i8 %42 to i64
  br label %cond.end.i197

cond.end.i197:                                    ; preds = %cond.true.i, %for.body41
  %cond.i198 = phi i64 [ %43, %cond.true.i ], [ 0, %for.body41 ]
  %rank.i = getelementptr inbounds nuw i8, ptr %39, i64 32
  %44 = load i64, ptr %rank.i, align 8
  %cmp514.i = icmp sgt i64 %44, 0
  br i1 %cmp514.i, label %for.body.lr.ph.i, label %ask_for_huge_pages.exit

for.body.lr.ph.i:                                 ; preds = %cond.end.i197
  %dims.i = getelementptr inbounds nuw i8, ptr %39, i64 40
  %45 = load ptr, ptr %dims.i, align 8
  br label %for.body.i199

for.body.i199:                                    ; preds = %for.body.i199, %for.body.lr.ph.i
  %axis.016.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %inc.i200, %for.body.i199 ]
  %bytes.015.i = phi i64 [ %cond.i198, %for.body.lr.ph.i ], [ %mul.i, %for.body.i199 ]
  %arrayidx7.i = getelementptr inbounds nuw i64, ptr %45, i64 %axis.016.i
  %46 = load i64, ptr %arrayidx7.i, align 8
  %mul.i = mul nsw i64 %46, %bytes.015.i
  %inc.i200 = add nuw nsw i64 %axis.016.i, 1
  %exitcond.not.i201 = icmp eq i64 %inc.i200, %44
  br i1 %exitcond.not.i201, label %bytes_of.exit, label %for.body.i199, !llvm.loop !10

bytes_of.exit:                                    ; preds = %for.body.i199
  %cmp.i203 = icmp slt i64 %mul.i, 4194304
  br i1 %cmp.i203, label %ask_for_huge_pages.exit, label %if.end.i204

if.end.i204:                                      ; preds = %bytes_of.exit
  %over_boundary.i = getelementptr inbounds nuw i8, ptr %40, i64 2097151
  %aligned_result.i = call align 2097152 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary.i, i64 -2097152)
  %add.ptr.i = getelementptr inbounds nuw i8, ptr %40, i64 %mul.i
  %47 = ptrtoint ptr %add.ptr.i to i64
  %sub.ptr.lhs.cast.i = and i64 %47, -2097152
  %sub.ptr.rhs.cast.i = ptrtoint ptr %aligned_result.i to i64
  %sub.ptr.sub.i = sub i64 %sub.ptr.lhs.cast.i, %sub.ptr.rhs.cast.i
  %call.i205 = call i32 @madvise(ptr noundef %aligned_result.i, i64 noundef %sub.ptr.sub.i, i32 noundef 14) #13
  %.pre = load i64, ptr %size6, align 8
  br label %ask_for_huge_pages.exit

ask_for_huge_pages.exit:                          ; preds = %cond.end.i197, %bytes_of.exit, %if.end.i204
  %48 = phi i64 [ %37, %cond.end.i197 ], [ %37, %bytes_of.exit ], [ %.pre, %if.end.i204 ]
  %inc = add nuw nsw i64 %i.0260, 1
  %cmp = icmp slt i64 %inc, %48
  br i1 %cmp, label %for.body41, label %for.cond.cleanup40, !llvm.loop !11

for.cond.cleanup.i:                               ; preds = %for.body.i206
  %49 = inttoptr i64 %50 to ptr
  br i1 %tobool.not.i209, label %if.end.i210, label %land.lhs.true.i

for.body.i206:                                    ; preds = %for.cond.cleanup40, %for.body.i206
  %indvars.iv.i = phi i64 [ %indvars.iv.next.i, %for.body.i206 ], [ 0, %for.cond.cleanup40 ]
  %arrayidx.i207 = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv.i
  %50 = atomicrmw xchg ptr %arrayidx.i207, i64 0 seq_cst, align 8
  %indvars.iv.next.i = add nuw nsw i64 %indvars.iv.i, 1
  %cmp.i208 = icmp samesign ult i64 %indvars.iv.i, 63
  %tobool.not.i209 = icmp eq i64 %50, 0
  %51 = select i1 %cmp.i208, i1 %tobool.not.i209, i1 false
  br i1 %51, label %for.body.i206, label %for.cond.cleanup.i, !llvm.loop !12

land.lhs.true.i:                                  ; preds = %for.cond.cleanup.i
  %52 = load i64, ptr %49, align 64
  %cmp2.not.i = icmp slt i64 %52, %36
  br i1 %cmp2.not.i, label %if.end.i210, label %if.end53

if.end.i210:                                      ; preds = %land.lhs.true.i, %for.cond.cleanup.i
  call void @free(ptr noundef %49) #13
  %sub.i = add nsw i64 %36, 63
  %div.i = sdiv i64 %sub.i, 64
  %mul.i211 = shl nsw i64 %div.i, 6
  %add4.i = add i64 %mul.i211, 64
  %call.i212 = call noalias align 64 ptr @aligned_alloc(i64 noundef 64, i64 noundef %add4.i) #15
  %tobool5.not.i213 = icmp eq ptr %call.i212, null
  br i1 %tobool5.not.i213, label %if.then51, label %if.end7.i

if.end7.i:                                        ; preds = %if.end.i210
  store i64 %mul.i211, ptr %call.i212, align 64
  %cmp.i.i = icmp slt i64 %36, 4194241
  br i1 %cmp.i.i, label %if.end53, label %if.end.i.i

if.end.i.i:                                       ; preds = %if.end7.i
  %bytes9.i = getelementptr inbounds nuw i8, ptr %call.i212, i64 64
  %over_boundary.i24.i = getelementptr inbounds nuw i8, ptr %call.i212, i64 2097152
  %aligned_result.i.i = call align 2097152 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary.i24.i, i64 -2097152)
  %add.ptr.i.i = getelementptr inbounds nuw i8, ptr %bytes9.i, i64 %mul.i211
  %53 = ptrtoint ptr %add.ptr.i.i to i64
  %sub.ptr.lhs.cast.i.i = and i64 %53, -2097152
  %sub.ptr.rhs.cast.i.i = ptrtoint ptr %aligned_result.i.i to i64
  %sub.ptr.sub.i.i = sub i64 %sub.ptr.lhs.cast.i.i, %sub.ptr.rhs.cast.i.i
  %call.i.i214 = call i32 @madvise(ptr noundef %aligned_result.i.i, i64 noundef %sub.ptr.sub.i.i, i32 noundef 14) #13
  br label %if.end53

if.then51:                                        ; preds = %if.end.i210
  %out_of_memory = getelementptr inbounds nuw i8, ptr %cond, i64 32
  %54 = load ptr, ptr %out_of_memory, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i215) #13
  store i64 28, ptr %args.i215, align 8
  %extension_start.i216 = getelementptr inbounds nuw i8, ptr %args.i215, i64 8
  store ptr null, ptr %extension_start.i216, align 8
  %message.i217 = getelementptr inbounds nuw i8, ptr %args.i215, i64 16
  store ptr %54, ptr %message.i217, align 8
  %errc.i218 = getelementptr inbounds nuw i8, ptr %args.i215, i64 24
  store i32 8, ptr %errc.i218, align 8
  %55 = getelementptr inbounds nuw i8, ptr %args.i215, i64 28
  store i32 0, ptr %55, align 4
  %56 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i220 = getelementptr inbounds nuw i8, ptr %56, i64 48
  %57 = load ptr, ptr %XLA_FFI_Error_Create.i220, align 8
  %call.i221 = call ptr %57(ptr noundef nonnull %args.i215) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i215) #13
  br label %cleanup115

if.end53:                                         ; preds = %if.end.i.i, %if.end7.i, %land.lhs.true.i, %for.cond.cleanup40
  %workspace.0 = phi ptr [ null, %for.cond.cleanup40 ], [ %call.i212, %if.end.i.i ], [ %call.i212, %if.end7.i ], [ %49, %land.lhs.true.i ]
  %tobool54.not = icmp eq ptr %workspace.0, null
  %bytes56 = getelementptr inbounds nuw i8, ptr %workspace.0, i64 64
  %cond59 = select i1 %tobool54.not, ptr null, ptr %bytes56
  call void @llvm.lifetime.start.p0(ptr nonnull %run) #13
  %58 = getelementptr inbounds nuw i8, ptr %run, i64 8
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(24) %58, i8 0, i64 24, i1 false)
  store ptr %frame, ptr %run, align 8
  %overwrites_arguments = getelementptr inbounds nuw i8, ptr %run, i64 32
  %holds_donated = getelementptr inbounds nuw i8, ptr %cond, i64 81
  %59 = load i8, ptr %holds_donated, align 1, !range !13, !noundef !14
  store i8 %59, ptr %overwrites_arguments, align 8
  %60 = getelementptr inbounds nuw i8, ptr %run, i64 33
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 1 dereferenceable(7) %60, i8 0, i64 7, i1 false)
  %longest_earlier_run = getelementptr inbounds nuw i8, ptr %run, i64 40
  %longest_run = getelementptr inbounds nuw i8, ptr %cond, i64 40
  %atomic-load62 = load atomic i64, ptr %longest_run seq_cst, align 8
  store i64 %atomic-load62, ptr %longest_earlier_run, align 8
  %first_poll = getelementptr inbounds nuw i8, ptr %run, i64 48
  %flushes_denormals = getelementptr inbounds nuw i8, ptr %cond, i64 80
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %first_poll, i8 0, i64 16, i1 false)
  %61 = load i8, ptr %flushes_denormals, align 8, !range !13, !noundef !14
  %loadedv63 = trunc nuw i8 %61 to i1
  %conv.i225 = select i1 %loadedv63, i64 40896, i64 8064
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i224)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i224)
  %stmxcsr.i.i.i226 = load i32, ptr %tmp.i.i.i224, align 4
  %and.i.i.i227 = and i32 %stmxcsr.i.i.i226, -64
  %conv.i.i.i = zext i32 %and.i.i.i227 to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i224)
  %cmp.not.i.i228 = icmp eq i64 %conv.i225, %conv.i.i.i
  br i1 %cmp.not.i.i228, label %hlox_enter_float_mode.exit, label %if.then.i.i229

if.then.i.i229:                                   ; preds = %if.end53
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i222)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i223)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i222)
  %stmxcsr.i4.i.i230 = load i32, ptr %tmp.i3.i.i222, align 4
  %and.i5.i.i231 = and i32 %stmxcsr.i4.i.i230, 63
  %62 = trunc nuw nsw i64 %conv.i225 to i32
  %conv1.i.i.i232 = or disjoint i32 %and.i5.i.i231, %62
  store i32 %conv1.i.i.i232, ptr %tmp2.i.i.i223, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i223)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i222)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i223)
  br label %hlox_enter_float_mode.exit

hlox_enter_float_mode.exit:                       ; preds = %if.end53, %if.then.i.i229
  %timer = getelementptr inbounds nuw i8, ptr %cond, i64 56
  %63 = load ptr, ptr %timer, align 8
  %tobool65.not = icmp eq ptr %63, null
  br i1 %tobool65.not, label %cond.false70, label %cond.true66

cond.true66:                                      ; preds = %hlox_enter_float_mode.exit
  %call69 = call i32 %63(ptr noundef nonnull %cond, ptr noundef nonnull %vla, ptr noundef %cond59, ptr noundef nonnull %run) #13
  br label %cond.end75

cond.false70:                                     ; preds = %hlox_enter_float_mode.exit
  %atomic-load72 = load atomic ptr, ptr %cond seq_cst, align 8
  %call74 = call i32 %atomic-load72(ptr noundef nonnull %vla, ptr noundef %cond59, ptr noundef nonnull %run) #13
  br label %cond.end75

cond.end75:                                       ; preds = %cond.false70, %cond.true66
  %cond76 = phi i32 [ %call69, %cond.true66 ], [ %call74, %cond.false70 ]
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i32 %and.i.i.i227, %and.i.i
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i233

if.then.i233:                                     ; preds = %cond.end75
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i)
  %stmxcsr.i4.i = load i32, ptr %tmp.i3.i, align 4
  %and.i5.i = and i32 %stmxcsr.i4.i, 63
  %conv1.i.i = or disjoint i32 %and.i5.i, %and.i.i.i227
  store i32 %conv1.i.i, ptr %tmp2.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i)
  br label %hlox_set_float_mode.exit

hlox_set_float_mode.exit:                         ; preds = %cond.end75, %if.then.i233
  br i1 %tobool54.not, label %return_workspace.exit, label %for.body.preheader.i

for.body.preheader.i:                             ; preds = %hlox_set_float_mode.exit
  %64 = ptrtoint ptr %workspace.0 to i64
  br label %for.body.i236

for.cond.cleanup.loopexit.i:                      ; preds = %for.body.i236
  %65 = inttoptr i64 %66 to ptr
  br label %return_workspace.exit

for.body.i236:                                    ; preds = %for.body.i236, %for.body.preheader.i
  %indvars.iv.i237 = phi i64 [ 0, %for.body.preheader.i ], [ %indvars.iv.next.i239, %for.body.i236 ]
  %workspace.addr.07.i = phi i64 [ %64, %for.body.preheader.i ], [ %66, %for.body.i236 ]
  %arrayidx.i238 = getelementptr inbounds nuw ptr, ptr @spare, i64 %indvars.iv.i237
  %66 = atomicrmw xchg ptr %arrayidx.i238, i64 %workspace.addr.07.i seq_cst, align 8
  %indvars.iv.next.i239 = add nuw nsw i64 %indvars.iv.i237, 1
  %cmp.i240 = icmp samesign ult i64 %indvars.iv.i237, 63
  %tobool.i241 = icmp ne i64 %66, 0
  %67 = select i1 %cmp.i240, i1 %tobool.i241, i1 false
  br i1 %67, label %for.body.i236, label %for.cond.cleanup.loopexit.i, !llvm.loop !15

return_workspace.exit:                            ; preds = %hlox_set_float_mode.exit, %for.cond.cleanup.loopexit.i
  %workspace.addr.0.lcssa.i = phi ptr [ null, %hlox_set_float_mode.exit ], [ %65, %for.cond.cleanup.loopexit.i ]
  call void @free(ptr noundef %workspace.addr.0.lcssa.i) #13
  switch i32 %cond76, label %if.end104 [
    i32 0, label %if.then79
    i32 2, label %if.then97
    i32 -2, label %if.then102
  ]

if.then79:                                        ; preds = %return_workspace.exit
  %68 = load i64, ptr %first_poll, align 8
  %tobool81.not = icmp eq i64 %68, 0
  br i1 %tobool81.not, label %cond.end86, label %cond.true82

cond.true82:                                      ; preds = %if.then79
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #13
  %call.i243 = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i) #13
  %69 = load i64, ptr %now.i, align 8
  %mul.i244 = mul nsw i64 %69, 1000000000
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %70 = load i64, ptr %tv_nsec.i, align 8
  %add.i = add nsw i64 %mul.i244, %70
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #13
  %71 = load i64, ptr %first_poll, align 8
  %sub = sub i64 %add.i, %71
  br label %cond.end86

cond.end86:                                       ; preds = %if.then79, %cond.true82
  %cond87 = phi i64 [ %sub, %cond.true82 ], [ 0, %if.then79 ]
  %atomic-load89 = load atomic i64, ptr %longest_run seq_cst, align 8
  %cmp90 = icmp sgt i64 %cond87, %atomic-load89
  br i1 %cmp90, label %if.then91, label %cleanup110

if.then91:                                        ; preds = %cond.end86
  store atomic i64 %cond87, ptr %longest_run seq_cst, align 8
  br label %cleanup110

if.then97:                                        ; preds = %return_workspace.exit
  %error99 = getelementptr inbounds nuw i8, ptr %run, i64 8
  %72 = load ptr, ptr %error99, align 8
  br label %cleanup110

if.then102:                                       ; preds = %return_workspace.exit
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i245) #13
  store i64 28, ptr %args.i245, align 8
  %extension_start.i246 = getelementptr inbounds nuw i8, ptr %args.i245, i64 8
  store ptr null, ptr %extension_start.i246, align 8
  %message.i247 = getelementptr inbounds nuw i8, ptr %args.i245, i64 16
  store ptr @.str.4, ptr %message.i247, align 8
  %errc.i248 = getelementptr inbounds nuw i8, ptr %args.i245, i64 24
  store i32 1, ptr %errc.i248, align 8
  %73 = getelementptr inbounds nuw i8, ptr %args.i245, i64 28
  store i32 0, ptr %73, align 4
  %74 = load ptr, ptr %api, align 8
  %XLA_FFI_Error_Create.i250 = getelementptr inbounds nuw i8, ptr %74, i64 48
  %75 = load ptr, ptr %XLA_FFI_Error_Create.i250, align 8
  %call.i251 = call ptr %75(ptr noundef nonnull %args.i245) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i245) #13
  br label %cleanup110

if.end104:                                        ; preds = %return_workspace.exit
  %call105 = call i32 @PyGILState_Ensure() #13
  %error107 = getelementptr inbounds nuw i8, ptr %run, i64 8
  %76 = load ptr, ptr %error107, align 8
  %call108 = call fastcc ptr @python_failure(ptr noundef nonnull %frame, ptr noundef nonnull %4, i32 noundef %cond76, ptr noundef %76)
  call void @PyGILState_Release(i32 noundef %call105) #13
  br label %cleanup110

cleanup110:                                       ; preds = %cond.end86, %if.then91, %if.end104, %if.then102, %if.then97
  %retval.1 = phi ptr [ %call108, %if.end104 ], [ %72, %if.then97 ], [ %call.i251, %if.then102 ], [ null, %if.then91 ], [ null, %cond.end86 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %run) #13
  br label %cleanup115

cleanup115:                                       ; preds = %if.then26, %if.then32, %if.then.i186, %cond.end.i, %if.then.i13.i, %if.then51, %cleanup110
  %retval.3 = phi ptr [ %call.i221, %if.then51 ], [ %retval.1, %cleanup110 ], [ %cond.i, %if.then.i13.i ], [ %cond.i, %cond.end.i ], [ %call.i.i, %if.then.i186 ], [ %call.i195, %if.then32 ], [ %call.i187, %if.then26 ]
  call void @llvm.stackrestore.p0(ptr %8)
  br label %cleanup118

cleanup118:                                       ; preds = %entry, %cleanup115
  %retval.4 = phi ptr [ %retval.3, %cleanup115 ], [ %call, %entry ]
  call void @llvm.lifetime.end.p0(ptr nonnull %found) #13
  ret ptr %retval.4
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define noalias noundef ptr @hlox_sink(ptr noundef readonly captures(none) %frame) local_unnamed_addr #5 {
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

; Function Attrs: nounwind uwtable
define noalias noundef ptr @hlox_gate(ptr noundef readonly captures(none) %frame) local_unnamed_addr #0 {
entry:
  %a_while.i = alloca %struct.timespec, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %frame, i64 8
  %0 = load ptr, ptr %extension_start.i, align 8
  %tobool.not.i = icmp eq ptr %0, null
  br i1 %tobool.not.i, label %if.end, label %lor.lhs.false.i

lor.lhs.false.i:                                  ; preds = %entry
  %type.i = getelementptr inbounds nuw i8, ptr %0, i64 8
  %1 = load i32, ptr %type.i, align 8
  %cmp.not.i = icmp eq i32 %1, 1
  br i1 %cmp.not.i, label %answers_metadata.exit, label %if.end

answers_metadata.exit:                            ; preds = %lor.lhs.false.i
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
  br label %return

if.end:                                           ; preds = %lor.lhs.false.i, %entry
  %3 = atomicrmw add ptr @gates_reached, i64 1 seq_cst, align 8
  %4 = add i64 %3, 1
  %atomic-load = load atomic i32, ptr @announcements seq_cst, align 4
  br label %for.cond

for.cond:                                         ; preds = %land.rhs, %if.end
  %seen.0 = phi i32 [ %atomic-load, %if.end ], [ %atomic-load.i, %land.rhs ]
  %atomic-load1 = load atomic i64, ptr @gates_opened seq_cst, align 8
  %cmp = icmp slt i64 %atomic-load1, %4
  br i1 %cmp, label %land.rhs, label %return

land.rhs:                                         ; preds = %for.cond
  call void @llvm.lifetime.start.p0(ptr nonnull %a_while.i) #13
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %a_while.i, ptr noundef nonnull align 8 dereferenceable(16) @__const.await_announcement.a_while, i64 16, i1 false)
  %call.i = call i64 (i64, ...) @syscall(i64 noundef 202, ptr noundef nonnull @announcements, i32 noundef 128, i32 noundef %seen.0, ptr noundef nonnull %a_while.i) #13
  %atomic-load.i = load atomic i32, ptr @announcements seq_cst, align 4
  %call1.i = call i32 @Py_IsInitialized() #13
  %tobool.i.not = icmp eq i32 %call1.i, 0
  call void @llvm.lifetime.end.p0(ptr nonnull %a_while.i) #13
  br i1 %tobool.i.not, label %return, label %for.cond, !llvm.loop !16

return:                                           ; preds = %land.rhs, %for.cond, %answers_metadata.exit
  ret ptr null
}

declare i32 @Py_IsInitialized() local_unnamed_addr #3

declare i32 @Py_AddPendingCall(ptr noundef, ptr noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #6

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @calloc(i64 noundef, i64 noundef) local_unnamed_addr #7

declare i32 @PyGILState_Ensure() local_unnamed_addr #3

declare ptr @PyBytes_FromStringAndSize(ptr noundef, i64 noundef) local_unnamed_addr #3

declare ptr @PyObject_CallFunctionObjArgs(ptr noundef, ...) local_unnamed_addr #3

declare ptr @PyLong_AsVoidPtr(ptr noundef) local_unnamed_addr #3

declare ptr @PyTuple_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #3

declare void @PyErr_Clear() local_unnamed_addr #3

declare void @PyGILState_Release(i32 noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #8

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare ptr @llvm.stacksave.p0() #9

; Function Attrs: nounwind uwtable
define internal fastcc ptr @python_failure(ptr noundef readonly captures(none) %frame, ptr noundef readonly captures(none) %state, i32 noundef range(i32 1, 0) %status, ptr noundef %exception) unnamed_addr #0 {
entry:
  %args.i18 = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %args.i = alloca %struct.XLA_FFI_Error_Create_Args, align 8
  %cmp.i = icmp eq i32 %status, -1
  br i1 %cmp.i, label %land.lhs.true, label %if.end.i

if.end.i:                                         ; preds = %entry
  %call.i = tail call i64 (i64, ...) @syscall(i64 noundef 186) #13
  %call1.i = tail call i32 @getpid() #13
  %conv.i = sext i32 %call1.i to i64
  %cmp2.not.i = icmp eq i64 %call.i, %conv.i
  br i1 %cmp2.not.i, label %is_interruption.exit, label %if.end

is_interruption.exit:                             ; preds = %if.end.i
  %call6.i = tail call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_is_interruption, ptr noundef %exception, ptr noundef null) #13
  tail call void @PyErr_Clear() #13
  tail call void @Py_DecRef(ptr noundef %call6.i) #13
  %cmp7.i = icmp eq ptr %call6.i, @_Py_TrueStruct
  br i1 %cmp7.i, label %land.lhs.true, label %if.end

land.lhs.true:                                    ; preds = %entry, %is_interruption.exit
  %call1 = tail call i32 @Py_AddPendingCall(ptr noundef nonnull @raise_again, ptr noundef %exception) #13
  %tobool.not = icmp eq i32 %call1, 0
  br i1 %tobool.not, label %if.then, label %if.end

if.then:                                          ; preds = %land.lhs.true
  %is_whole = getelementptr inbounds nuw i8, ptr %state, i64 16
  %0 = load i8, ptr %is_whole, align 8, !range !13, !noundef !14
  %loadedv = trunc nuw i8 %0 to i1
  br i1 %loadedv, label %return, label %cond.false

cond.false:                                       ; preds = %if.then
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i) #13
  store i64 28, ptr %args.i, align 8
  %extension_start.i = getelementptr inbounds nuw i8, ptr %args.i, i64 8
  store ptr null, ptr %extension_start.i, align 8
  %message.i = getelementptr inbounds nuw i8, ptr %args.i, i64 16
  store ptr @.str.6, ptr %message.i, align 8
  %errc.i = getelementptr inbounds nuw i8, ptr %args.i, i64 24
  store i32 1, ptr %errc.i, align 8
  %1 = getelementptr inbounds nuw i8, ptr %args.i, i64 28
  store i32 0, ptr %1, align 4
  %api.i = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %2 = load ptr, ptr %api.i, align 8
  %XLA_FFI_Error_Create.i = getelementptr inbounds nuw i8, ptr %2, i64 48
  %3 = load ptr, ptr %XLA_FFI_Error_Create.i, align 8
  %call.i17 = call ptr %3(ptr noundef nonnull %args.i) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i) #13
  br label %return

if.end:                                           ; preds = %if.end.i, %land.lhs.true, %is_interruption.exit
  %call3 = tail call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef nonnull @hlox_describe_error, ptr noundef %exception, ptr noundef null) #13
  tail call void @PyErr_Clear() #13
  %tobool4.not = icmp eq ptr %call3, null
  br i1 %tobool4.not, label %cond.end8, label %cond.true5

cond.true5:                                       ; preds = %if.end
  %call6 = tail call ptr @PyBytes_AsString(ptr noundef nonnull %call3) #13
  br label %cond.end8

cond.end8:                                        ; preds = %if.end, %cond.true5
  %cond9 = phi ptr [ %call6, %cond.true5 ], [ @.str.7, %if.end ]
  call void @llvm.lifetime.start.p0(ptr nonnull %args.i18) #13
  store i64 28, ptr %args.i18, align 8
  %extension_start.i19 = getelementptr inbounds nuw i8, ptr %args.i18, i64 8
  store ptr null, ptr %extension_start.i19, align 8
  %message.i20 = getelementptr inbounds nuw i8, ptr %args.i18, i64 16
  store ptr %cond9, ptr %message.i20, align 8
  %errc.i21 = getelementptr inbounds nuw i8, ptr %args.i18, i64 24
  store i32 13, ptr %errc.i21, align 8
  %4 = getelementptr inbounds nuw i8, ptr %args.i18, i64 28
  store i32 0, ptr %4, align 4
  %api.i22 = getelementptr inbounds nuw i8, ptr %frame, i64 16
  %5 = load ptr, ptr %api.i22, align 8
  %XLA_FFI_Error_Create.i23 = getelementptr inbounds nuw i8, ptr %5, i64 48
  %6 = load ptr, ptr %XLA_FFI_Error_Create.i23, align 8
  %call.i24 = call ptr %6(ptr noundef nonnull %args.i18) #13
  call void @llvm.lifetime.end.p0(ptr nonnull %args.i18) #13
  call void @Py_DecRef(ptr noundef %call3) #13
  call void @Py_DecRef(ptr noundef %exception) #13
  br label %return

return:                                           ; preds = %cond.false, %if.then, %cond.end8
  %retval.0 = phi ptr [ %call.i24, %cond.end8 ], [ %call.i17, %cond.false ], [ null, %if.then ]
  ret ptr %retval.0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) #9

declare ptr @PyObject_CallFunction(ptr noundef, ptr noundef, ...) local_unnamed_addr #3

declare void @PyErr_Fetch(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #3

declare void @PyErr_NormalizeException(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #3

declare i32 @PyException_SetTraceback(ptr noundef, ptr noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #10

; Function Attrs: nounwind
declare i32 @madvise(ptr noundef, i64 noundef, i32 noundef) local_unnamed_addr #4

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @aligned_alloc(i64 allocalign noundef, i64 noundef) local_unnamed_addr #11

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #12

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #13

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #4

; Function Attrs: nounwind uwtable
define internal noundef i32 @raise_again(ptr noundef %exception) #0 {
entry:
  %call = tail call ptr @PyObject_Type(ptr noundef %exception) #13
  %call1 = tail call ptr @PyException_GetTraceback(ptr noundef %exception) #13
  tail call void @PyErr_Restore(ptr noundef %call, ptr noundef %exception, ptr noundef %call1) #13
  ret i32 -1
}

declare ptr @PyBytes_AsString(ptr noundef) local_unnamed_addr #3

; Function Attrs: nounwind
declare i32 @getpid() local_unnamed_addr #4

declare void @PyErr_Restore(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #3

declare ptr @PyObject_Type(ptr noundef) local_unnamed_addr #3

declare ptr @PyException_GetTraceback(ptr noundef) local_unnamed_addr #3

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree norecurse nosync nounwind willreturn memory(readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #7 = { mustprogress nofree nounwind willreturn allockind("alloc,zeroed") allocsize(0,1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #9 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #10 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #11 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized,aligned") allocsize(1) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #12 = { nounwind memory(argmem: write) }
attributes #13 = { nounwind }
attributes #14 = { nounwind allocsize(0,1) }
attributes #15 = { nounwind allocsize(1) }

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
!10 = distinct !{!10, !4, !5}
!11 = distinct !{!11, !4, !5}
!12 = distinct !{!12, !4, !5}
!13 = !{i8 0, i8 2}
!14 = !{}
!15 = distinct !{!15, !4, !5}
!16 = distinct !{!16, !4, !5}
