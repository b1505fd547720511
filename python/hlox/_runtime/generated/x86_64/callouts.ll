; Made by `make native` from callouts.c. Do not edit. 4ffbb2cc4cbf0337
; ModuleID = 'python/hlox/_runtime/callouts.c'
source_filename = "python/hlox/_runtime/callouts.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct._longobject = type opaque
%struct.atomic_flag = type { i8 }
%struct.sigaction = type { %union.anon, %struct.__sigset_t, i32, ptr }
%union.anon = type { ptr }
%struct.__sigset_t = type { [16 x i64] }
%struct.Py_buffer = type { ptr, ptr, i64, i64, i32, i32, ptr, ptr, ptr, ptr, ptr }
%struct.timespec = type { i64, i64 }

@.str = private unnamed_addr constant [14 x i8] c"%s failed: %s\00", align 1
@.str.1 = private unnamed_addr constant [3 x i8] c"%s\00", align 1
@Error = internal unnamed_addr global ptr null, align 8
@ask_if_interrupts_raise = internal unnamed_addr global ptr null, align 8
@_Py_TrueStruct = external global %struct._longobject, align 1
@interrupts = internal global i64 1, align 8
@watch_interrupts.is_busy = internal global %struct.atomic_flag zeroinitializer, align 1
@pythons = internal unnamed_addr global %struct.sigaction zeroinitializer, align 8
@last_interrupt = internal unnamed_addr global i64 0, align 8

; Function Attrs: nounwind uwtable
define range(i32 0, 2) i32 @hlox_call_python(ptr noundef writeonly captures(none) %context, ptr noundef readonly captures(none) %site, ptr noundef readonly captures(none) %buffers, i64 noundef %0) local_unnamed_addr #0 {
entry:
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %type.i.i = alloca ptr, align 8
  %value.i.i = alloca ptr, align 8
  %traceback.i.i = alloca ptr, align 8
  %tmp.i3.i.i = alloca i32, align 4
  %tmp2.i.i.i = alloca i32, align 4
  %tmp.i.i.i = alloca i32, align 4
  %view = alloca %struct.Py_buffer, align 8
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %1 = load ptr, ptr %data, align 8
  %call = tail call i32 @PyGILState_Ensure() #7
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i)
  %stmxcsr.i.i.i = load i32, ptr %tmp.i.i.i, align 4
  %and.i.i.i = and i32 %stmxcsr.i.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i)
  %cmp.not.i.i = icmp eq i32 %and.i.i.i, 8064
  br i1 %cmp.not.i.i, label %hlox_enter_float_mode.exit, label %if.then.i.i

if.then.i.i:                                      ; preds = %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i)
  %stmxcsr.i4.i.i = load i32, ptr %tmp.i3.i.i, align 4
  %and.i5.i.i = and i32 %stmxcsr.i4.i.i, 63
  %conv1.i.i.i = or disjoint i32 %and.i5.i.i, 8064
  store i32 %conv1.i.i.i, ptr %tmp2.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i)
  br label %hlox_enter_float_mode.exit

hlox_enter_float_mode.exit:                       ; preds = %entry, %if.then.i.i
  %operands.i = getelementptr inbounds nuw i8, ptr %site, i64 32
  %2 = load i64, ptr %operands.i, align 8
  %call.i = call ptr @PyTuple_New(i64 noundef %2) #7
  %tobool.not.i = icmp eq ptr %call.i, null
  br i1 %tobool.not.i, label %apply.exit, label %land.rhs.i.preheader

land.rhs.i.preheader:                             ; preds = %hlox_enter_float_mode.exit
  %3 = load i64, ptr %operands.i, align 8
  %cmp.i34 = icmp sgt i64 %3, 0
  br i1 %cmp.i34, label %for.body.i, label %cond.true.i

for.body.i:                                       ; preds = %land.rhs.i.preheader, %for.inc.i
  %n.027.i35 = phi i64 [ %inc.i, %for.inc.i ], [ 0, %land.rhs.i.preheader ]
  %arrayidx.i = getelementptr inbounds nuw ptr, ptr %buffers, i64 %n.027.i35
  %4 = load ptr, ptr %arrayidx.i, align 8
  %arrayidx2.i = getelementptr inbounds nuw i64, ptr %1, i64 %n.027.i35
  %5 = load i64, ptr %arrayidx2.i, align 8
  %call3.i = call ptr @PyByteArray_FromStringAndSize(ptr noundef %4, i64 noundef %5) #7
  %tobool4.not.not.i = icmp eq ptr %call3.i, null
  br i1 %tobool4.not.not.i, label %apply.exit, label %for.inc.i

for.inc.i:                                        ; preds = %for.body.i
  %call5.i = call i32 @PyTuple_SetItem(ptr noundef nonnull %call.i, i64 noundef %n.027.i35, ptr noundef nonnull %call3.i) #7
  %inc.i = add nuw nsw i64 %n.027.i35, 1
  %6 = load i64, ptr %operands.i, align 8
  %cmp.i = icmp slt i64 %inc.i, %6
  br i1 %cmp.i, label %for.body.i, label %cond.true.i

cond.true.i:                                      ; preds = %for.inc.i, %land.rhs.i.preheader
  %target.i = getelementptr inbounds nuw i8, ptr %site, i64 8
  %7 = load ptr, ptr %target.i, align 8
  %call9.i = call ptr @PyObject_CallObject(ptr noundef %7, ptr noundef nonnull %call.i) #7
  br label %apply.exit

apply.exit:                                       ; preds = %for.body.i, %hlox_enter_float_mode.exit, %cond.true.i
  %retval.3.i = phi ptr [ null, %hlox_enter_float_mode.exit ], [ %call9.i, %cond.true.i ], [ null, %for.body.i ]
  call void @Py_DecRef(ptr noundef %call.i) #7
  %call336 = call ptr @PyErr_Occurred() #7
  %tobool.not37 = icmp eq ptr %call336, null
  br i1 %tobool.not37, label %land.rhs.lr.ph, label %cleanup11

land.rhs.lr.ph:                                   ; preds = %apply.exit
  %results4 = getelementptr inbounds nuw i8, ptr %site, i64 40
  br label %land.rhs

land.rhs:                                         ; preds = %land.rhs.lr.ph, %if.end
  %n.038 = phi i64 [ 0, %land.rhs.lr.ph ], [ %inc, %if.end ]
  %8 = load i64, ptr %results4, align 8
  %cmp = icmp slt i64 %n.038, %8
  br i1 %cmp, label %for.body, label %cleanup11

for.body:                                         ; preds = %land.rhs
  call void @llvm.lifetime.start.p0(ptr nonnull %view) #7
  %call5 = call ptr @PyList_GetItem(ptr noundef %retval.3.i, i64 noundef %n.038) #7
  %call6 = call i32 @PyObject_GetBuffer(ptr noundef %call5, ptr noundef nonnull %view, i32 noundef 0) #7
  %tobool7.not = icmp eq i32 %call6, 0
  br i1 %tobool7.not, label %if.end, label %cleanup11.critedge

if.end:                                           ; preds = %for.body
  %9 = load i64, ptr %operands.i, align 8
  %add = add nsw i64 %9, %n.038
  %arrayidx = getelementptr inbounds ptr, ptr %buffers, i64 %add
  %10 = load ptr, ptr %arrayidx, align 8
  %11 = load ptr, ptr %view, align 8
  %arrayidx10 = getelementptr inbounds i64, ptr %1, i64 %add
  %12 = load i64, ptr %arrayidx10, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %10, ptr align 1 %11, i64 %12, i1 false)
  call void @PyBuffer_Release(ptr noundef nonnull %view) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %view) #7
  %inc = add nuw nsw i64 %n.038, 1
  %call3 = call ptr @PyErr_Occurred() #7
  %tobool.not = icmp eq ptr %call3, null
  br i1 %tobool.not, label %land.rhs, label %cleanup11, !llvm.loop !3

cleanup11.critedge:                               ; preds = %for.body
  call void @llvm.lifetime.end.p0(ptr nonnull %view) #7
  br label %cleanup11

cleanup11:                                        ; preds = %if.end, %land.rhs, %apply.exit, %cleanup11.critedge
  %call12 = call ptr @PyErr_Occurred() #7
  %tobool13.not = icmp eq ptr %call12, null
  br i1 %tobool13.not, label %cond.end, label %cond.true

cond.true:                                        ; preds = %cleanup11
  call void @llvm.lifetime.start.p0(ptr nonnull %type.i.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %value.i.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %traceback.i.i) #7
  call void @PyErr_Fetch(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #7
  call void @PyErr_NormalizeException(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #7
  %13 = load ptr, ptr %traceback.i.i, align 8
  %tobool.not.i.i = icmp eq ptr %13, null
  br i1 %tobool.not.i.i, label %take_exception.exit, label %if.then.i.i33

if.then.i.i33:                                    ; preds = %cond.true
  %14 = load ptr, ptr %value.i.i, align 8
  %call.i.i = call i32 @PyException_SetTraceback(ptr noundef %14, ptr noundef nonnull %13) #7
  br label %take_exception.exit

take_exception.exit:                              ; preds = %cond.true, %if.then.i.i33
  %15 = load ptr, ptr %type.i.i, align 8
  call void @Py_DecRef(ptr noundef %15) #7
  %16 = load ptr, ptr %traceback.i.i, align 8
  call void @Py_DecRef(ptr noundef %16) #7
  %17 = load ptr, ptr %value.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %traceback.i.i) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %value.i.i) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %type.i.i) #7
  %error.i = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %17, ptr %error.i, align 8
  br label %cond.end

cond.end:                                         ; preds = %cleanup11, %take_exception.exit
  %cond = phi i32 [ 1, %take_exception.exit ], [ 0, %cleanup11 ]
  call void @Py_DecRef(ptr noundef %retval.3.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i32 %and.i.i.i, %and.i.i
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i

if.then.i:                                        ; preds = %cond.end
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

hlox_set_float_mode.exit:                         ; preds = %cond.end, %if.then.i
  call void @PyGILState_Release(i32 noundef %call) #7
  ret i32 %cond
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

declare i32 @PyGILState_Ensure() local_unnamed_addr #2

declare ptr @PyErr_Occurred() local_unnamed_addr #2

declare i32 @PyObject_GetBuffer(ptr noundef, ptr noundef, i32 noundef) local_unnamed_addr #2

declare ptr @PyList_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #3

declare void @PyBuffer_Release(ptr noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

declare void @Py_DecRef(ptr noundef) local_unnamed_addr #2

declare void @PyGILState_Release(i32 noundef) local_unnamed_addr #2

; Function Attrs: nounwind uwtable
define range(i32 0, 2) i32 @hlox_call_c_or_raise(ptr noundef %context, ptr noundef %site, ptr noundef %buffers, i64 noundef %threads) local_unnamed_addr #0 {
entry:
  %call = tail call i32 @hlox_call_c(ptr noundef %context, ptr noundef %site, ptr noundef %buffers, i64 noundef %threads) #7
  %cmp = icmp eq i32 %call, 0
  br i1 %cmp, label %return, label %if.end

if.end:                                           ; preds = %entry
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %0 = load ptr, ptr %data, align 8
  %size = getelementptr inbounds nuw i8, ptr %site, i64 24
  %1 = load i64, ptr %size, align 8
  %add.ptr = getelementptr inbounds i8, ptr %0, i64 %1
  %add.ptr1 = getelementptr inbounds nuw i8, ptr %add.ptr, i64 1
  %error = getelementptr inbounds nuw i8, ptr %context, i64 8
  %2 = load ptr, ptr %error, align 8
  tail call fastcc void @fail(ptr noundef %context, ptr noundef nonnull @.str, ptr noundef nonnull %add.ptr1, ptr noundef %2)
  br label %return

return:                                           ; preds = %entry, %if.end
  %retval.0 = phi i32 [ 1, %if.end ], [ 0, %entry ]
  ret i32 %retval.0
}

declare i32 @hlox_call_c(ptr noundef, ptr noundef, ptr noundef, i64 noundef) local_unnamed_addr #2

; Function Attrs: nounwind uwtable
define internal fastcc void @fail(ptr noundef writeonly captures(none) initializes((8, 16)) %context, ptr noundef %format, ptr noundef %first, ptr noundef %then) unnamed_addr #0 {
entry:
  %type.i.i = alloca ptr, align 8
  %value.i.i = alloca ptr, align 8
  %traceback.i.i = alloca ptr, align 8
  %call = tail call i32 @PyGILState_Ensure() #7
  %0 = load ptr, ptr @Error, align 8
  %call1 = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %0, ptr noundef %format, ptr noundef %first, ptr noundef %then) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %type.i.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %value.i.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %traceback.i.i) #7
  call void @PyErr_Fetch(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #7
  call void @PyErr_NormalizeException(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #7
  %1 = load ptr, ptr %traceback.i.i, align 8
  %tobool.not.i.i = icmp eq ptr %1, null
  br i1 %tobool.not.i.i, label %take_exception.exit, label %if.then.i.i

if.then.i.i:                                      ; preds = %entry
  %2 = load ptr, ptr %value.i.i, align 8
  %call.i.i = call i32 @PyException_SetTraceback(ptr noundef %2, ptr noundef nonnull %1) #7
  br label %take_exception.exit

take_exception.exit:                              ; preds = %entry, %if.then.i.i
  %3 = load ptr, ptr %type.i.i, align 8
  call void @Py_DecRef(ptr noundef %3) #7
  %4 = load ptr, ptr %traceback.i.i, align 8
  call void @Py_DecRef(ptr noundef %4) #7
  %5 = load ptr, ptr %value.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %traceback.i.i) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %value.i.i) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %type.i.i) #7
  %error.i = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %5, ptr %error.i, align 8
  call void @PyGILState_Release(i32 noundef %call) #7
  ret void
}

; Function Attrs: nounwind uwtable
define noundef i32 @hlox_call_raise(ptr noundef writeonly captures(none) initializes((8, 16)) %context, ptr noundef readonly captures(none) %site, ptr noundef readnone captures(none) %0, i64 noundef %1) local_unnamed_addr #0 {
entry:
  %data = getelementptr inbounds nuw i8, ptr %site, i64 16
  %2 = load ptr, ptr %data, align 8
  tail call fastcc void @fail(ptr noundef %context, ptr noundef nonnull @.str.1, ptr noundef %2, ptr noundef null)
  ret i32 1
}

; Function Attrs: nounwind uwtable
define range(i32 -2, 1) i32 @hlox_poll(ptr noundef captures(none) %context) local_unnamed_addr #0 {
entry:
  %type.i.i = alloca ptr, align 8
  %value.i.i = alloca ptr, align 8
  %traceback.i.i = alloca ptr, align 8
  %now.i.i = alloca %struct.sigaction, align 8
  %now.i.i.i = alloca %struct.sigaction, align 8
  %.compoundliteral.i = alloca %struct.timespec, align 8
  %now.i = alloca %struct.timespec, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #7
  %call.i = call i32 @clock_gettime(i32 noundef 6, ptr noundef nonnull %now.i) #7
  %0 = load i64, ptr %now.i, align 8
  %mul.i = mul nsw i64 %0, 1000000000
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %1 = load i64, ptr %tv_nsec.i, align 8
  %add.i = add nsw i64 %mul.i, %1
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #7
  %next_poll = getelementptr inbounds nuw i8, ptr %context, i64 16
  %2 = load i64, ptr %next_poll, align 8
  %cmp = icmp slt i64 %add.i, %2
  br i1 %cmp, label %cleanup, label %if.end

if.end:                                           ; preds = %entry
  %add = add nsw i64 %add.i, 100000000
  store i64 %add, ptr %next_poll, align 8
  %tobool.not = icmp eq i64 %2, 0
  br i1 %tobool.not, label %if.then2, label %if.end3

if.then2:                                         ; preds = %if.end
  %first_poll = getelementptr inbounds nuw i8, ptr %context, i64 48
  store i64 %add.i, ptr %first_poll, align 8
  br label %if.end3

if.end3:                                          ; preds = %if.then2, %if.end
  %call4 = call i64 (i64, ...) @syscall(i64 noundef 186) #7
  %call5 = call i32 @getpid() #7
  %conv = sext i32 %call5 to i64
  %cmp6.not = icmp eq i64 %call4, %conv
  br i1 %cmp6.not, label %if.end11, label %if.then8

if.then8:                                         ; preds = %if.end3
  %3 = load ptr, ptr %context, align 8
  %tobool9.not = icmp eq ptr %3, null
  br i1 %tobool9.not, label %cleanup, label %cond.true

cond.true:                                        ; preds = %if.then8
  call void @llvm.lifetime.start.p0(ptr nonnull %.compoundliteral.i)
  %call.i50 = call i32 @Py_IsInitialized() #7
  %tobool.not.i = icmp eq i32 %call.i50, 0
  br i1 %tobool.not.i, label %poll_from_xla.exit, label %if.end.i

if.end.i:                                         ; preds = %cond.true
  %4 = atomicrmw xchg ptr @watch_interrupts.is_busy, i8 1 seq_cst, align 1
  %loadedv.i.i.i = trunc i8 %4 to i1
  br i1 %loadedv.i.i.i, label %watch_interrupts.exit.i.i, label %if.end.i.i.i

if.end.i.i.i:                                     ; preds = %if.end.i
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i.i.i) #7
  %call.i.i.i = call i32 @sigaction(i32 noundef 2, ptr noundef null, ptr noundef nonnull %now.i.i.i) #7
  %5 = load ptr, ptr %now.i.i.i, align 8
  %6 = load ptr, ptr @pythons, align 8
  %tobool.not.i.i.i = icmp eq ptr %6, null
  %cmp4.i.i.i = icmp eq ptr %6, %5
  %7 = or i1 %tobool.not.i.i.i, %cmp4.i.i.i
  %8 = freeze i1 %7
  %9 = icmp uge ptr %5, inttoptr (i64 2 to ptr)
  %or.cond.not.i.i.i = select i1 %8, i1 %9, i1 false
  br i1 %or.cond.not.i.i.i, label %land.lhs.true8.i.i.i, label %if.end13.i.i.i

land.lhs.true8.i.i.i:                             ; preds = %if.end.i.i.i
  %sa_flags.i.i.i = getelementptr inbounds nuw i8, ptr %now.i.i.i, i64 136
  %10 = load i32, ptr %sa_flags.i.i.i, align 8
  %and.i.i.i = and i32 %10, 4
  %tobool9.not.i.i.i = icmp eq i32 %and.i.i.i, 0
  br i1 %tobool9.not.i.i.i, label %if.then10.i.i.i, label %if.end13.i.i.i

if.then10.i.i.i:                                  ; preds = %land.lhs.true8.i.i.i
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(152) @pythons, ptr noundef nonnull align 8 dereferenceable(152) %now.i.i.i, i64 152, i1 false)
  store ptr @count_interrupt, ptr %now.i.i.i, align 8
  %call12.i.i.i = call i32 @sigaction(i32 noundef 2, ptr noundef nonnull %now.i.i.i, ptr noundef null) #7
  br label %if.end13.i.i.i

if.end13.i.i.i:                                   ; preds = %if.then10.i.i.i, %land.lhs.true8.i.i.i, %if.end.i.i.i
  store atomic i8 0, ptr @watch_interrupts.is_busy seq_cst, align 1
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i.i.i) #7
  br label %watch_interrupts.exit.i.i

watch_interrupts.exit.i.i:                        ; preds = %if.end13.i.i.i, %if.end.i
  %interrupts_before.i.i = getelementptr inbounds nuw i8, ptr %context, i64 24
  %11 = load i64, ptr %interrupts_before.i.i, align 8
  %tobool.not.i.i = icmp eq i64 %11, 0
  br i1 %tobool.not.i.i, label %if.then.i.i, label %interrupts_during.exit.i

if.then.i.i:                                      ; preds = %watch_interrupts.exit.i.i
  %atomic-load.i.i = load atomic i64, ptr @interrupts seq_cst, align 8
  store i64 %atomic-load.i.i, ptr %interrupts_before.i.i, align 8
  br label %interrupts_during.exit.i

interrupts_during.exit.i:                         ; preds = %if.then.i.i, %watch_interrupts.exit.i.i
  %atomic-load3.i.i = load atomic i64, ptr @interrupts seq_cst, align 8
  %12 = load i64, ptr %interrupts_before.i.i, align 8
  %sub.i.i = sub nsw i64 %atomic-load3.i.i, %12
  %tobool2.not.i = icmp eq i64 %atomic-load3.i.i, %12
  br i1 %tobool2.not.i, label %poll_from_xla.exit, label %land.lhs.true.i

land.lhs.true.i:                                  ; preds = %interrupts_during.exit.i
  %deadline.i = getelementptr inbounds nuw i8, ptr %context, i64 56
  %13 = load i64, ptr %deadline.i, align 8
  %tobool3.not.i = icmp eq i64 %13, 0
  br i1 %tobool3.not.i, label %if.then4.i, label %if.end11.i

if.then4.i:                                       ; preds = %land.lhs.true.i
  %call.i.i = call i32 @PyGILState_Ensure() #7
  %14 = load ptr, ptr @ask_if_interrupts_raise, align 8
  %call1.i.i = call ptr (ptr, ...) @PyObject_CallFunctionObjArgs(ptr noundef %14, ptr noundef null) #7
  %cmp.i.i = icmp eq ptr %call1.i.i, @_Py_TrueStruct
  call void @Py_DecRef(ptr noundef %call1.i.i) #7
  call void @PyErr_Clear() #7
  call void @PyGILState_Release(i32 noundef %call.i.i) #7
  br i1 %cmp.i.i, label %if.end7.i, label %if.then6.i

if.then6.i:                                       ; preds = %if.then4.i
  %15 = load i64, ptr %interrupts_before.i.i, align 8
  %add.i52 = add nsw i64 %15, %sub.i.i
  store i64 %add.i52, ptr %interrupts_before.i.i, align 8
  br label %poll_from_xla.exit

if.end7.i:                                        ; preds = %if.then4.i
  %add8.i = add nsw i64 %add.i, 2000000000
  %longest_earlier_run.i = getelementptr inbounds nuw i8, ptr %context, i64 40
  %16 = load i64, ptr %longest_earlier_run.i, align 8
  %mul.i53 = shl nsw i64 %16, 1
  %add9.i = add nsw i64 %add8.i, %mul.i53
  store i64 %add9.i, ptr %deadline.i, align 8
  br label %if.end11.i

if.end11.i:                                       ; preds = %if.end7.i, %land.lhs.true.i
  %17 = phi i64 [ %add9.i, %if.end7.i ], [ %13, %land.lhs.true.i ]
  %cmp.i = icmp slt i64 %sub.i.i, 2
  br i1 %cmp.i, label %lor.lhs.false.i, label %if.end18.i

lor.lhs.false.i:                                  ; preds = %if.end11.i
  %overwrites_arguments.i = getelementptr inbounds nuw i8, ptr %context, i64 32
  %18 = load i8, ptr %overwrites_arguments.i, align 8, !range !6, !noundef !7
  %loadedv.i = trunc nuw i8 %18 to i1
  %cmp16.i = icmp slt i64 %add.i, %17
  %or.cond.i = select i1 %loadedv.i, i1 true, i1 %cmp16.i
  br i1 %or.cond.i, label %poll_from_xla.exit, label %if.end18.i

if.end18.i:                                       ; preds = %lor.lhs.false.i, %if.end11.i
  store i64 0, ptr %.compoundliteral.i, align 8
  %tv_nsec.i51 = getelementptr inbounds nuw i8, ptr %.compoundliteral.i, i64 8
  store i64 300000000, ptr %tv_nsec.i51, align 8
  %call19.i = call i32 @nanosleep(ptr noundef nonnull %.compoundliteral.i, ptr noundef null) #7
  br label %poll_from_xla.exit

poll_from_xla.exit:                               ; preds = %cond.true, %interrupts_during.exit.i, %if.then6.i, %lor.lhs.false.i, %if.end18.i
  %retval.1.i = phi i32 [ -2, %cond.true ], [ 0, %if.then6.i ], [ -2, %if.end18.i ], [ 0, %interrupts_during.exit.i ], [ 0, %lor.lhs.false.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %.compoundliteral.i)
  br label %cleanup

if.end11:                                         ; preds = %if.end3
  %overwrites_arguments = getelementptr inbounds nuw i8, ptr %context, i64 32
  %19 = load i8, ptr %overwrites_arguments, align 8, !range !6, !noundef !7
  %loadedv = trunc nuw i8 %19 to i1
  br i1 %loadedv, label %land.lhs.true, label %if.end20

land.lhs.true:                                    ; preds = %if.end11
  %20 = load ptr, ptr %context, align 8
  %tobool14.not = icmp eq ptr %20, null
  br i1 %tobool14.not, label %land.lhs.true15, label %if.end20

land.lhs.true15:                                  ; preds = %land.lhs.true
  %21 = atomicrmw xchg ptr @watch_interrupts.is_busy, i8 1 seq_cst, align 1
  %loadedv.i.i = trunc i8 %21 to i1
  br i1 %loadedv.i.i, label %watch_interrupts.exit.i, label %if.end.i.i

if.end.i.i:                                       ; preds = %land.lhs.true15
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i.i) #7
  %call.i.i54 = call i32 @sigaction(i32 noundef 2, ptr noundef null, ptr noundef nonnull %now.i.i) #7
  %22 = load ptr, ptr %now.i.i, align 8
  %23 = load ptr, ptr @pythons, align 8
  %tobool.not.i.i55 = icmp eq ptr %23, null
  %cmp4.i.i = icmp eq ptr %23, %22
  %24 = or i1 %tobool.not.i.i55, %cmp4.i.i
  %25 = freeze i1 %24
  %26 = icmp uge ptr %22, inttoptr (i64 2 to ptr)
  %or.cond.not.i.i = select i1 %25, i1 %26, i1 false
  br i1 %or.cond.not.i.i, label %land.lhs.true8.i.i, label %if.end13.i.i

land.lhs.true8.i.i:                               ; preds = %if.end.i.i
  %sa_flags.i.i = getelementptr inbounds nuw i8, ptr %now.i.i, i64 136
  %27 = load i32, ptr %sa_flags.i.i, align 8
  %and.i.i = and i32 %27, 4
  %tobool9.not.i.i = icmp eq i32 %and.i.i, 0
  br i1 %tobool9.not.i.i, label %if.then10.i.i, label %if.end13.i.i

if.then10.i.i:                                    ; preds = %land.lhs.true8.i.i
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(152) @pythons, ptr noundef nonnull align 8 dereferenceable(152) %now.i.i, i64 152, i1 false)
  store ptr @count_interrupt, ptr %now.i.i, align 8
  %call12.i.i = call i32 @sigaction(i32 noundef 2, ptr noundef nonnull %now.i.i, ptr noundef null) #7
  br label %if.end13.i.i

if.end13.i.i:                                     ; preds = %if.then10.i.i, %land.lhs.true8.i.i, %if.end.i.i
  store atomic i8 0, ptr @watch_interrupts.is_busy seq_cst, align 1
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i.i) #7
  br label %watch_interrupts.exit.i

watch_interrupts.exit.i:                          ; preds = %if.end13.i.i, %land.lhs.true15
  %interrupts_before.i = getelementptr inbounds nuw i8, ptr %context, i64 24
  %28 = load i64, ptr %interrupts_before.i, align 8
  %tobool.not.i56 = icmp eq i64 %28, 0
  br i1 %tobool.not.i56, label %if.then.i, label %interrupts_during.exit

if.then.i:                                        ; preds = %watch_interrupts.exit.i
  %atomic-load.i = load atomic i64, ptr @interrupts seq_cst, align 8
  store i64 %atomic-load.i, ptr %interrupts_before.i, align 8
  br label %interrupts_during.exit

interrupts_during.exit:                           ; preds = %watch_interrupts.exit.i, %if.then.i
  %atomic-load3.i = load atomic i64, ptr @interrupts seq_cst, align 8
  %29 = load i64, ptr %interrupts_before.i, align 8
  %sub.i = sub nsw i64 %atomic-load3.i, %29
  %cmp17 = icmp slt i64 %sub.i, 2
  %brmerge = or i1 %tobool.not, %cmp17
  br i1 %brmerge, label %cleanup, label %if.end23

if.end20:                                         ; preds = %land.lhs.true, %if.end11
  br i1 %tobool.not, label %cleanup, label %if.end23

if.end23:                                         ; preds = %interrupts_during.exit, %if.end20
  %call24 = call i32 @PyGILState_Ensure() #7
  %call25 = call i32 @PyErr_CheckSignals() #7
  %tobool26.not = icmp ne i32 %call25, 0
  br i1 %tobool26.not, label %if.then28, label %if.end30

if.then28:                                        ; preds = %if.end23
  call void @llvm.lifetime.start.p0(ptr nonnull %type.i.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %value.i.i) #7
  call void @llvm.lifetime.start.p0(ptr nonnull %traceback.i.i) #7
  call void @PyErr_Fetch(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #7
  call void @PyErr_NormalizeException(ptr noundef nonnull %type.i.i, ptr noundef nonnull %value.i.i, ptr noundef nonnull %traceback.i.i) #7
  %30 = load ptr, ptr %traceback.i.i, align 8
  %tobool.not.i.i58 = icmp eq ptr %30, null
  br i1 %tobool.not.i.i58, label %take_exception.exit, label %if.then.i.i59

if.then.i.i59:                                    ; preds = %if.then28
  %31 = load ptr, ptr %value.i.i, align 8
  %call.i.i60 = call i32 @PyException_SetTraceback(ptr noundef %31, ptr noundef nonnull %30) #7
  br label %take_exception.exit

take_exception.exit:                              ; preds = %if.then28, %if.then.i.i59
  %32 = load ptr, ptr %type.i.i, align 8
  call void @Py_DecRef(ptr noundef %32) #7
  %33 = load ptr, ptr %traceback.i.i, align 8
  call void @Py_DecRef(ptr noundef %33) #7
  %34 = load ptr, ptr %value.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %traceback.i.i) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %value.i.i) #7
  call void @llvm.lifetime.end.p0(ptr nonnull %type.i.i) #7
  %error.i = getelementptr inbounds nuw i8, ptr %context, i64 8
  store ptr %34, ptr %error.i, align 8
  br label %if.end30

if.end30:                                         ; preds = %take_exception.exit, %if.end23
  call void @PyGILState_Release(i32 noundef %call24) #7
  %cond33 = sext i1 %tobool26.not to i32
  br label %cleanup

cleanup:                                          ; preds = %interrupts_during.exit, %if.end20, %poll_from_xla.exit, %if.then8, %entry, %if.end30
  %retval.0 = phi i32 [ 0, %if.then8 ], [ 0, %entry ], [ %cond33, %if.end30 ], [ 0, %interrupts_during.exit ], [ %retval.1.i, %poll_from_xla.exit ], [ 0, %if.end20 ]
  ret i32 %retval.0
}

; Function Attrs: nounwind
declare i64 @syscall(i64 noundef, ...) local_unnamed_addr #4

; Function Attrs: nounwind
declare i32 @getpid() local_unnamed_addr #4

declare i32 @PyErr_CheckSignals() local_unnamed_addr #2

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define void @hlox_initialize_callouts(ptr noundef %error, ptr noundef %ask) local_unnamed_addr #5 {
entry:
  store ptr %error, ptr @Error, align 8
  store ptr %ask, ptr @ask_if_interrupts_raise, align 8
  ret void
}

declare ptr @PyTuple_New(i64 noundef) local_unnamed_addr #2

declare ptr @PyByteArray_FromStringAndSize(ptr noundef, i64 noundef) local_unnamed_addr #2

declare i32 @PyTuple_SetItem(ptr noundef, i64 noundef, ptr noundef) local_unnamed_addr #2

declare ptr @PyObject_CallObject(ptr noundef, ptr noundef) local_unnamed_addr #2

declare void @PyErr_Fetch(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #2

declare void @PyErr_NormalizeException(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #2

declare i32 @PyException_SetTraceback(ptr noundef, ptr noundef) local_unnamed_addr #2

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #6

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #7

declare ptr @PyErr_Format(ptr noundef, ptr noundef, ...) local_unnamed_addr #2

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #4

declare i32 @Py_IsInitialized() local_unnamed_addr #2

declare i32 @nanosleep(ptr noundef, ptr noundef) local_unnamed_addr #2

declare ptr @PyObject_CallFunctionObjArgs(ptr noundef, ...) local_unnamed_addr #2

declare void @PyErr_Clear() local_unnamed_addr #2

; Function Attrs: nounwind
declare i32 @sigaction(i32 noundef, ptr noundef, ptr noundef) local_unnamed_addr #4

; Function Attrs: nounwind uwtable
define internal void @count_interrupt(i32 noundef %number) #0 {
entry:
  %now.i = alloca %struct.timespec, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %now.i) #7
  %call.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %now.i) #7
  %0 = load i64, ptr %now.i, align 8
  %mul.i = mul nsw i64 %0, 1000000000
  %tv_nsec.i = getelementptr inbounds nuw i8, ptr %now.i, i64 8
  %1 = load i64, ptr %tv_nsec.i, align 8
  %add.i = add nsw i64 %mul.i, %1
  call void @llvm.lifetime.end.p0(ptr nonnull %now.i) #7
  %atomic-load = load atomic i64, ptr @last_interrupt seq_cst, align 8
  %sub = sub nsw i64 %add.i, %atomic-load
  %cmp = icmp sgt i64 %sub, 50000000
  br i1 %cmp, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  store atomic i64 %add.i, ptr @last_interrupt seq_cst, align 8
  %2 = atomicrmw add ptr @interrupts, i64 1 seq_cst, align 8
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  %3 = load ptr, ptr @pythons, align 8
  call void %3(i32 noundef %number) #7
  ret void
}

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #4 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { nounwind memory(argmem: write) }
attributes #7 = { nounwind }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = !{i8 0, i8 2}
!7 = !{}
