; Made by `make native` from call.c. Do not edit. 74978e7acbfd4624
; ModuleID = 'python/hlox/_runtime/call.c'
source_filename = "python/hlox/_runtime/call.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.PyDataMem_Handler = type { [127 x i8], i8, %struct.PyDataMemAllocator }
%struct.PyDataMemAllocator = type { ptr, ptr, ptr, ptr, ptr }
%struct._typeobject = type opaque
%struct.hlox_context = type { ptr, ptr, i64, i64 }
%struct.Leaf = type { ptr, i64, ptr, i64, ptr, i64 }
%struct.PyArray_Dims = type { ptr, i32 }
%struct.Span = type { i64, i64, i64 }

@.str = private unnamed_addr constant [9 x i8] c"__call__\00", align 1
@hlox_method = local_unnamed_addr global { ptr, ptr, i32, [4 x i8], ptr } { ptr @.str, ptr @call, i32 3, [4 x i8] zeroinitializer, ptr null }, align 8
@ResourceExhausted = internal unnamed_addr global ptr null, align 8
@block_handler = internal unnamed_addr global ptr null, align 8
@hlox_blocks = external global %struct.PyDataMem_Handler, align 8
@.str.1 = private unnamed_addr constant [12 x i8] c"mem_handler\00", align 1
@PyArray_API = internal unnamed_addr global ptr null, align 8
@.str.2 = private unnamed_addr constant [58 x i8] c"out of memory for a result or the workspace, of %zd bytes\00", align 1
@.str.3 = private unnamed_addr constant [30 x i8] c"numpy._core._multiarray_umath\00", align 1
@PyExc_ModuleNotFoundError = external local_unnamed_addr global ptr, align 8
@.str.4 = private unnamed_addr constant [29 x i8] c"numpy.core._multiarray_umath\00", align 1
@.str.5 = private unnamed_addr constant [11 x i8] c"_ARRAY_API\00", align 1
@PyCapsule_Type = external global %struct._typeobject, align 1
@PyExc_RuntimeError = external local_unnamed_addr global ptr, align 8
@.str.6 = private unnamed_addr constant [35 x i8] c"_ARRAY_API is not PyCapsule object\00", align 1
@.str.7 = private unnamed_addr constant [27 x i8] c"_ARRAY_API is NULL pointer\00", align 1
@.str.8 = private unnamed_addr constant [75 x i8] c"module compiled against ABI version 0x%x but this version of numpy is 0x%x\00", align 1
@.str.9 = private unnamed_addr constant [329 x i8] c"module was compiled against NumPy C-API version 0x%x (NumPy 2.0) but the running NumPy has C-API version 0x%x. Check the section C-API incompatibility at the Troubleshooting ImportError section at https://numpy.org/devdocs/user/troubleshooting-importerror.html#c-api-incompatibility for indications on how to solve this problem.\00", align 1
@.str.10 = private unnamed_addr constant [41 x i8] c"FATAL: module compiled as unknown endian\00", align 1
@.str.11 = private unnamed_addr constant [86 x i8] c"FATAL: module compiled as little endian, but detected different endianness at runtime\00", align 1

; Function Attrs: nounwind uwtable
define internal ptr @call(ptr noundef %self, ptr noundef %arguments, ptr noundef %keywords) #0 {
entry:
  %tmp.i3.i.i = alloca i32, align 4
  %tmp2.i.i.i = alloca i32, align 4
  %tmp.i.i.i = alloca i32, align 4
  %tmp.i3.i.i.i = alloca i32, align 4
  %tmp2.i.i.i.i = alloca i32, align 4
  %tmp.i.i.i.i = alloca i32, align 4
  %context.i = alloca %struct.hlox_context, align 8
  %call = tail call ptr @PyTuple_GetItem(ptr noundef %self, i64 noundef 0) #9
  %call1 = tail call ptr @PyLong_AsVoidPtr(ptr noundef %call) #9
  %argument_count = getelementptr inbounds nuw i8, ptr %call1, i64 16
  %0 = load i64, ptr %argument_count, align 8
  %result_count = getelementptr inbounds nuw i8, ptr %call1, i64 24
  %1 = load i64, ptr %result_count, align 8
  %add = add i64 %0, 1
  %add2 = add i64 %add, %1
  %vla = alloca ptr, i64 %add2, align 16
  %tobool.not = icmp eq ptr %keywords, null
  br i1 %tobool.not, label %lor.lhs.false, label %if.then

lor.lhs.false:                                    ; preds = %entry
  %call.i = tail call i64 @PyTuple_Size(ptr noundef %arguments) #9
  %2 = load i64, ptr %argument_count, align 8
  %cmp.not.i = icmp eq i64 %call.i, %2
  br i1 %cmp.not.i, label %for.cond.preheader.i, label %if.then

for.cond.preheader.i:                             ; preds = %lor.lhs.false
  %cmp226.i = icmp slt i64 %call.i, 1
  br i1 %cmp226.i, label %if.end, label %for.body.lr.ph.i

for.body.lr.ph.i:                                 ; preds = %for.cond.preheader.i
  %leaves.i = getelementptr inbounds nuw i8, ptr %call1, i64 8
  br label %for.body.i

for.body.i:                                       ; preds = %for.inc.i, %for.body.lr.ph.i
  %slot.027.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %inc.i, %for.inc.i ]
  %call3.i = tail call ptr @PyTuple_GetItem(ptr noundef %arguments, i64 noundef %slot.027.i) #9
  %3 = load ptr, ptr %leaves.i, align 8
  %arrayidx.i = getelementptr inbounds nuw %struct.Leaf, ptr %3, i64 %slot.027.i
  %ob_type.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 8
  %4 = load ptr, ptr %ob_type.i.i.i, align 8
  %scalar_type.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 32
  %5 = load ptr, ptr %scalar_type.i.i, align 8
  %cmp.i.i = icmp eq ptr %4, %5
  br i1 %cmp.i.i, label %matching_data.exit.thread18.i, label %if.end.i.i

matching_data.exit.thread18.i:                    ; preds = %for.body.i
  %obval.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %arrayidx520.i = getelementptr inbounds nuw ptr, ptr %vla, i64 %slot.027.i
  store ptr %obval.i.i, ptr %arrayidx520.i, align 8
  br label %for.inc.i

if.end.i.i:                                       ; preds = %for.body.i
  %6 = load ptr, ptr @PyArray_API, align 8
  %arrayidx.i.i = getelementptr inbounds nuw i8, ptr %6, i64 16
  %7 = load ptr, ptr %arrayidx.i.i, align 8
  %cmp1.i.i = icmp eq ptr %4, %7
  br i1 %cmp1.i.i, label %if.end3.i.i, label %if.then

if.end3.i.i:                                      ; preds = %if.end.i.i
  %flags.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 64
  %8 = load i32, ptr %flags.i.i.i.i, align 8
  %and.i.i.i = and i32 %8, 257
  %cmp.i.not.i.i = icmp eq i32 %and.i.i.i, 257
  br i1 %cmp.i.not.i.i, label %lor.lhs.false.i.i, label %if.then

lor.lhs.false.i.i:                                ; preds = %if.end3.i.i
  %nd.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 24
  %9 = load i32, ptr %nd.i.i.i, align 8
  %conv.i.i = sext i32 %9 to i64
  %rank.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %10 = load i64, ptr %rank.i.i, align 8
  %cmp6.not.i.i = icmp eq i64 %10, %conv.i.i
  br i1 %cmp6.not.i.i, label %for.cond.preheader.i.i, label %if.then

for.cond.preheader.i.i:                           ; preds = %lor.lhs.false.i.i
  %cmp12.not43.i.i = icmp sgt i32 %9, 0
  br i1 %cmp12.not43.i.i, label %for.body.lr.ph.i.i, label %for.end.i.i

for.body.lr.ph.i.i:                               ; preds = %for.cond.preheader.i.i
  %dimensions.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 32
  %11 = load ptr, ptr %dimensions.i.i.i, align 8
  %dims.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %12 = load ptr, ptr %dims.i.i, align 8
  br label %for.body.i.i

for.cond.i.i:                                     ; preds = %for.body.i.i
  %indvars.iv.next.i.i = add nuw nsw i64 %indvars.iv.i.i, 1
  %exitcond.not.i.i = icmp eq i64 %indvars.iv.next.i.i, %conv.i.i
  br i1 %exitcond.not.i.i, label %for.end.i.i, label %for.body.i.i, !llvm.loop !3

for.body.i.i:                                     ; preds = %for.cond.i.i, %for.body.lr.ph.i.i
  %indvars.iv.i.i = phi i64 [ 0, %for.body.lr.ph.i.i ], [ %indvars.iv.next.i.i, %for.cond.i.i ]
  %arrayidx.i.i.i = getelementptr inbounds nuw i64, ptr %11, i64 %indvars.iv.i.i
  %13 = load i64, ptr %arrayidx.i.i.i, align 8
  %arrayidx15.i.i = getelementptr inbounds nuw i64, ptr %12, i64 %indvars.iv.i.i
  %14 = load i64, ptr %arrayidx15.i.i, align 8
  %cmp16.not.i.i = icmp eq i64 %13, %14
  br i1 %cmp16.not.i.i, label %for.cond.i.i, label %if.then

for.end.i.i:                                      ; preds = %for.cond.i.i, %for.cond.preheader.i.i
  %descr.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 56
  %15 = load ptr, ptr %descr.i.i.i, align 8
  %16 = load ptr, ptr %arrayidx.i, align 8
  %call22.i.i = tail call i32 @PyObject_RichCompareBool(ptr noundef %15, ptr noundef %16, i32 noundef 2) #9
  %cmp23.i.i = icmp eq i32 %call22.i.i, 1
  br i1 %cmp23.i.i, label %matching_data.exit.i, label %if.then

matching_data.exit.i:                             ; preds = %for.end.i.i
  %data.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %17 = load ptr, ptr %data.i.i.i.i, align 8
  %arrayidx5.i = getelementptr inbounds nuw ptr, ptr %vla, i64 %slot.027.i
  store ptr %17, ptr %arrayidx5.i, align 8
  %tobool.not.i = icmp eq ptr %17, null
  br i1 %tobool.not.i, label %if.then, label %for.inc.i

for.inc.i:                                        ; preds = %matching_data.exit.i, %matching_data.exit.thread18.i
  %inc.i = add nuw nsw i64 %slot.027.i, 1
  %18 = load i64, ptr %argument_count, align 8
  %cmp2.not.i = icmp slt i64 %inc.i, %18
  br i1 %cmp2.not.i, label %for.body.i, label %if.end, !llvm.loop !6

if.then:                                          ; preds = %matching_data.exit.i, %if.end.i.i, %if.end3.i.i, %lor.lhs.false.i.i, %for.end.i.i, %for.body.i.i, %lor.lhs.false, %entry
  %fallback = getelementptr inbounds nuw i8, ptr %call1, i64 48
  %19 = load ptr, ptr %fallback, align 8
  %call4 = tail call ptr @PyObject_Call(ptr noundef %19, ptr noundef %arguments, ptr noundef %keywords) #9
  br label %cleanup

if.end:                                           ; preds = %for.inc.i, %for.cond.preheader.i
  %20 = load i64, ptr %result_count, align 8
  %call6 = tail call ptr @PyTuple_New(i64 noundef %20) #9
  %tobool7.not = icmp eq ptr %call6, null
  br i1 %tobool7.not, label %if.end13, label %land.lhs.true

land.lhs.true:                                    ; preds = %if.end
  %call8 = call fastcc zeroext i1 @make_results(ptr noundef nonnull %call1, ptr noundef %arguments, ptr noundef %call6, ptr noundef %vla)
  br i1 %call8, label %land.lhs.true9, label %if.end13

land.lhs.true9:                                   ; preds = %land.lhs.true
  %workspaces.i.i = getelementptr inbounds nuw i8, ptr %call1, i64 40
  %21 = load ptr, ptr %workspaces.i.i, align 8
  %call.i.i = tail call i64 @PyList_Size(ptr noundef %21) #9
  %tobool.not.i.i = icmp eq i64 %call.i.i, 0
  br i1 %tobool.not.i.i, label %if.then.i.i, label %if.end.i.i30

if.then.i.i:                                      ; preds = %land.lhs.true9
  %leaves.i.i = getelementptr inbounds nuw i8, ptr %call1, i64 8
  %22 = load ptr, ptr %leaves.i.i, align 8
  %23 = load i64, ptr %argument_count, align 8
  %24 = load i64, ptr %result_count, align 8
  %25 = getelementptr %struct.Leaf, ptr %22, i64 %23
  %arrayidx.i.i35 = getelementptr %struct.Leaf, ptr %25, i64 %24
  %call1.i.i = tail call fastcc ptr @new_array(ptr noundef %arrayidx.i.i35)
  br label %take_workspace.exit.i

if.end.i.i30:                                     ; preds = %land.lhs.true9
  %26 = load ptr, ptr %workspaces.i.i, align 8
  %sub.i.i = add nsw i64 %call.i.i, -1
  %call3.i.i = tail call ptr @PyList_GetItem(ptr noundef %26, i64 noundef %sub.i.i) #9
  tail call void @Py_IncRef(ptr noundef %call3.i.i) #9
  %27 = load ptr, ptr %workspaces.i.i, align 8
  %call6.i.i = tail call i32 @PyList_SetSlice(ptr noundef %27, i64 noundef %sub.i.i, i64 noundef %call.i.i, ptr noundef null) #9
  br label %take_workspace.exit.i

take_workspace.exit.i:                            ; preds = %if.end.i.i30, %if.then.i.i
  %retval.0.i.i = phi ptr [ %call3.i.i, %if.end.i.i30 ], [ %call1.i.i, %if.then.i.i ]
  %tobool.not.i31 = icmp eq ptr %retval.0.i.i, null
  br i1 %tobool.not.i31, label %if.end13, label %if.end.i

if.end.i:                                         ; preds = %take_workspace.exit.i
  %data.i.i.i = getelementptr inbounds nuw i8, ptr %retval.0.i.i, i64 16
  %28 = load ptr, ptr %data.i.i.i, align 8
  %releases_gil.i = getelementptr inbounds nuw i8, ptr %call1, i64 34
  %29 = load i8, ptr %releases_gil.i, align 2, !range !7, !noundef !8
  %loadedv.i = trunc nuw i8 %29 to i1
  br i1 %loadedv.i, label %cond.true.i, label %cond.end.i

cond.true.i:                                      ; preds = %if.end.i
  %call2.i = tail call ptr @PyEval_SaveThread() #9
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.true.i, %if.end.i
  %cond.i = phi ptr [ %call2.i, %cond.true.i ], [ null, %if.end.i ]
  %flushes_denormals.i = getelementptr inbounds nuw i8, ptr %call1, i64 35
  %30 = load i8, ptr %flushes_denormals.i, align 1, !range !7, !noundef !8
  %loadedv3.i = trunc nuw i8 %30 to i1
  %conv.i.i32 = select i1 %loadedv3.i, i64 40896, i64 8064
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i.i)
  %stmxcsr.i.i.i.i = load i32, ptr %tmp.i.i.i.i, align 4
  %and.i.i.i.i = and i32 %stmxcsr.i.i.i.i, -64
  %conv.i.i.i.i = zext i32 %and.i.i.i.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i.i)
  %cmp.not.i.i.i = icmp eq i64 %conv.i.i32, %conv.i.i.i.i
  br i1 %cmp.not.i.i.i, label %hlox_enter_float_mode.exit.i, label %if.then.i.i.i

if.then.i.i.i:                                    ; preds = %cond.end.i
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i.i)
  %stmxcsr.i4.i.i.i = load i32, ptr %tmp.i3.i.i.i, align 4
  %and.i5.i.i.i = and i32 %stmxcsr.i4.i.i.i, 63
  %31 = trunc nuw nsw i64 %conv.i.i32 to i32
  %conv1.i.i.i.i = or disjoint i32 %and.i5.i.i.i, %31
  store i32 %conv1.i.i.i.i, ptr %tmp2.i.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i.i)
  br label %hlox_enter_float_mode.exit.i

hlox_enter_float_mode.exit.i:                     ; preds = %if.then.i.i.i, %cond.end.i
  call void @llvm.lifetime.start.p0(ptr nonnull %context.i) #9
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %context.i, i8 0, i64 32, i1 false)
  %32 = load ptr, ptr %call1, align 8
  %call5.i = call i32 %32(ptr noundef nonnull %vla, ptr noundef %28, ptr noundef nonnull %context.i) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i)
  %stmxcsr.i.i.i = load i32, ptr %tmp.i.i.i, align 4
  %and.i.i.i33 = and i32 %stmxcsr.i.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i)
  %cmp.not.i.i = icmp eq i32 %and.i.i.i.i, %and.i.i.i33
  br i1 %cmp.not.i.i, label %hlox_set_float_mode.exit.i, label %if.then.i34.i

if.then.i34.i:                                    ; preds = %hlox_enter_float_mode.exit.i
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
  br label %hlox_set_float_mode.exit.i

hlox_set_float_mode.exit.i:                       ; preds = %if.then.i34.i, %hlox_enter_float_mode.exit.i
  %tobool7.not.i = icmp eq ptr %cond.i, null
  br i1 %tobool7.not.i, label %if.end9.i, label %if.then8.i

if.then8.i:                                       ; preds = %hlox_set_float_mode.exit.i
  call void @PyEval_RestoreThread(ptr noundef nonnull %cond.i) #9
  br label %if.end9.i

if.end9.i:                                        ; preds = %if.then8.i, %hlox_set_float_mode.exit.i
  %33 = load ptr, ptr %workspaces.i.i, align 8
  %call10.i = call i32 @PyList_Append(ptr noundef %33, ptr noundef nonnull %retval.0.i.i) #9
  call void @Py_DecRef(ptr noundef nonnull %retval.0.i.i) #9
  %cmp11.i = icmp eq i32 %call5.i, 0
  br i1 %cmp11.i, label %run.exit, label %run.exit.thread38

run.exit.thread38:                                ; preds = %if.end9.i
  %error15.i = getelementptr inbounds nuw i8, ptr %context.i, i64 8
  %34 = load ptr, ptr %error15.i, align 8
  %call16.i = call ptr @PyObject_Type(ptr noundef %34) #9
  %call17.i = call ptr @PyException_GetTraceback(ptr noundef %34) #9
  call void @PyErr_Restore(ptr noundef %call16.i, ptr noundef %34, ptr noundef %call17.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %context.i) #9
  br label %if.end13

run.exit:                                         ; preds = %if.end9.i
  %cmp.i = icmp eq i32 %call10.i, 0
  call void @llvm.lifetime.end.p0(ptr nonnull %context.i) #9
  br i1 %cmp.i, label %if.then11, label %if.end13

if.then11:                                        ; preds = %run.exit
  %returns_tuple = getelementptr inbounds nuw i8, ptr %call1, i64 33
  %35 = load i8, ptr %returns_tuple, align 1, !range !7, !noundef !8
  %loadedv = trunc nuw i8 %35 to i1
  br i1 %loadedv, label %cond.end, label %cond.false

cond.false:                                       ; preds = %if.then11
  %call12 = call ptr @PyTuple_GetItem(ptr noundef nonnull %call6, i64 noundef 0) #9
  br label %cond.end

cond.end:                                         ; preds = %if.then11, %cond.false
  %cond = phi ptr [ %call12, %cond.false ], [ %call6, %if.then11 ]
  call void @Py_IncRef(ptr noundef %cond) #9
  br label %if.end13

if.end13:                                         ; preds = %take_workspace.exit.i, %run.exit.thread38, %cond.end, %run.exit, %land.lhs.true, %if.end
  %answer.0 = phi ptr [ %cond, %cond.end ], [ null, %run.exit ], [ null, %land.lhs.true ], [ null, %if.end ], [ null, %run.exit.thread38 ], [ null, %take_workspace.exit.i ]
  call void @Py_DecRef(ptr noundef %call6) #9
  br label %cleanup

cleanup:                                          ; preds = %if.end13, %if.then
  %retval.0 = phi ptr [ %call4, %if.then ], [ %answer.0, %if.end13 ]
  ret ptr %retval.0
}

; Function Attrs: nounwind uwtable
define void @hlox_initialize(ptr noundef %resource_exhausted) local_unnamed_addr #0 {
entry:
  store ptr %resource_exhausted, ptr @ResourceExhausted, align 8
  %call.i = tail call ptr @PyImport_ImportModule(ptr noundef nonnull @.str.3) #9
  %cmp.i = icmp eq ptr %call.i, null
  br i1 %cmp.i, label %land.lhs.true.i, label %if.end5.i

land.lhs.true.i:                                  ; preds = %entry
  %0 = load ptr, ptr @PyExc_ModuleNotFoundError, align 8
  %call1.i = tail call i32 @PyErr_ExceptionMatches(ptr noundef %0) #9
  %tobool.not.i = icmp eq i32 %call1.i, 0
  br i1 %tobool.not.i, label %if.end, label %if.end.i

if.end.i:                                         ; preds = %land.lhs.true.i
  tail call void @PyErr_Clear() #9
  %call2.i = tail call ptr @PyImport_ImportModule(ptr noundef nonnull @.str.4) #9
  %cmp3.i = icmp eq ptr %call2.i, null
  br i1 %cmp3.i, label %if.end, label %if.end5.i

if.end5.i:                                        ; preds = %if.end.i, %entry
  %numpy.063.i = phi ptr [ %call2.i, %if.end.i ], [ %call.i, %entry ]
  %call6.i = tail call ptr @PyObject_GetAttrString(ptr noundef nonnull %numpy.063.i, ptr noundef nonnull @.str.5) #9
  %1 = load i64, ptr %numpy.063.i, align 8
  %dec.i.i = add nsw i64 %1, -1
  store i64 %dec.i.i, ptr %numpy.063.i, align 8
  %cmp.i.i = icmp eq i64 %dec.i.i, 0
  br i1 %cmp.i.i, label %if.then.i.i, label %Py_DECREF.exit.i

if.then.i.i:                                      ; preds = %if.end5.i
  tail call void @_Py_Dealloc(ptr noundef nonnull %numpy.063.i) #9
  br label %Py_DECREF.exit.i

Py_DECREF.exit.i:                                 ; preds = %if.then.i.i, %if.end5.i
  %cmp7.i = icmp eq ptr %call6.i, null
  br i1 %cmp7.i, label %if.end, label %if.end9.i

if.end9.i:                                        ; preds = %Py_DECREF.exit.i
  %ob_type.i.i.i = getelementptr inbounds nuw i8, ptr %call6.i, i64 8
  %2 = load ptr, ptr %ob_type.i.i.i, align 8
  %cmp.i49.not.i = icmp eq ptr %2, @PyCapsule_Type
  br i1 %cmp.i49.not.i, label %if.end13.i, label %if.then12.i

if.then12.i:                                      ; preds = %if.end9.i
  %3 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %3, ptr noundef nonnull @.str.6) #9
  %4 = load i64, ptr %call6.i, align 8
  %dec.i50.i = add nsw i64 %4, -1
  store i64 %dec.i50.i, ptr %call6.i, align 8
  %cmp.i51.i = icmp eq i64 %dec.i50.i, 0
  br i1 %cmp.i51.i, label %if.then.i52.i, label %if.end

if.then.i52.i:                                    ; preds = %if.then12.i
  tail call void @_Py_Dealloc(ptr noundef nonnull %call6.i) #9
  br label %if.end

if.end13.i:                                       ; preds = %if.end9.i
  %call14.i = tail call ptr @PyCapsule_GetPointer(ptr noundef nonnull %call6.i, ptr noundef null) #9
  store ptr %call14.i, ptr @PyArray_API, align 8
  %5 = load i64, ptr %call6.i, align 8
  %dec.i54.i = add nsw i64 %5, -1
  store i64 %dec.i54.i, ptr %call6.i, align 8
  %cmp.i55.i = icmp eq i64 %dec.i54.i, 0
  br i1 %cmp.i55.i, label %if.then.i56.i, label %Py_DECREF.exit57.i

if.then.i56.i:                                    ; preds = %if.end13.i
  tail call void @_Py_Dealloc(ptr noundef nonnull %call6.i) #9
  %.pr.i = load ptr, ptr @PyArray_API, align 8
  br label %Py_DECREF.exit57.i

Py_DECREF.exit57.i:                               ; preds = %if.then.i56.i, %if.end13.i
  %6 = phi ptr [ %call14.i, %if.end13.i ], [ %.pr.i, %if.then.i56.i ]
  %cmp15.i = icmp eq ptr %6, null
  br i1 %cmp15.i, label %if.then16.i, label %if.end17.i

if.then16.i:                                      ; preds = %Py_DECREF.exit57.i
  %7 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %7, ptr noundef nonnull @.str.7) #9
  br label %if.end

if.end17.i:                                       ; preds = %Py_DECREF.exit57.i
  %8 = load ptr, ptr %6, align 8
  %call18.i = tail call i32 %8() #9
  %cmp19.i = icmp ugt i32 %call18.i, 33554432
  br i1 %cmp19.i, label %if.then20.i, label %if.end24.i

if.then20.i:                                      ; preds = %if.end17.i
  %9 = load ptr, ptr @PyExc_RuntimeError, align 8
  %10 = load ptr, ptr @PyArray_API, align 8
  %11 = load ptr, ptr %10, align 8
  %call22.i = tail call i32 %11() #9
  %call23.i = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %9, ptr noundef nonnull @.str.8, i32 noundef 33554432, i32 noundef %call22.i) #9
  br label %if.end

if.end24.i:                                       ; preds = %if.end17.i
  %12 = load ptr, ptr @PyArray_API, align 8
  %arrayidx25.i = getelementptr inbounds nuw i8, ptr %12, i64 1688
  %13 = load ptr, ptr %arrayidx25.i, align 8
  %call26.i = tail call i32 %13() #9
  %cmp27.i = icmp slt i32 %call26.i, 18
  br i1 %cmp27.i, label %if.then28.i, label %if.end30.i

if.then28.i:                                      ; preds = %if.end24.i
  %14 = load ptr, ptr @PyExc_RuntimeError, align 8
  %call29.i = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %14, ptr noundef nonnull @.str.9, i32 noundef 18, i32 noundef %call26.i) #9
  br label %if.end

if.end30.i:                                       ; preds = %if.end24.i
  %15 = load ptr, ptr @PyArray_API, align 8
  %arrayidx31.i = getelementptr inbounds nuw i8, ptr %15, i64 1680
  %16 = load ptr, ptr %arrayidx31.i, align 8
  %call32.i = tail call i32 %16() #9
  switch i32 %call32.i, label %if.then37.i [
    i32 0, label %if.then34.i
    i32 1, label %_import_array.exit
  ]

if.then34.i:                                      ; preds = %if.end30.i
  %17 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %17, ptr noundef nonnull @.str.10) #9
  br label %if.end

if.then37.i:                                      ; preds = %if.end30.i
  %18 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %18, ptr noundef nonnull @.str.11) #9
  br label %if.end

_import_array.exit:                               ; preds = %if.end30.i
  %19 = load ptr, ptr @block_handler, align 8
  %tobool.not = icmp eq ptr %19, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:                                          ; preds = %_import_array.exit
  %call1 = tail call ptr @PyCapsule_New(ptr noundef nonnull @hlox_blocks, ptr noundef nonnull @.str.1, ptr noundef null) #9
  store ptr %call1, ptr @block_handler, align 8
  br label %if.end

if.end:                                           ; preds = %land.lhs.true.i, %if.then12.i, %Py_DECREF.exit.i, %if.then37.i, %if.then34.i, %if.then28.i, %if.then20.i, %if.then16.i, %if.then.i52.i, %if.end.i, %if.then, %_import_array.exit
  ret void
}

declare ptr @PyCapsule_New(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #2

declare ptr @PyLong_AsVoidPtr(ptr noundef) local_unnamed_addr #1

declare ptr @PyTuple_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #1

declare ptr @PyObject_Call(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #1

declare ptr @PyTuple_New(i64 noundef) local_unnamed_addr #1

; Function Attrs: nounwind uwtable
define internal fastcc noundef zeroext i1 @make_results(ptr noundef readonly captures(none) %table, ptr noundef %arguments, ptr noundef nonnull %results, ptr noundef nonnull captures(none) %buffers) unnamed_addr #0 {
entry:
  %dims.i = alloca %struct.PyArray_Dims, align 8
  %argument_count = getelementptr inbounds nuw i8, ptr %table, i64 16
  %0 = load i64, ptr %argument_count, align 8
  %add = add nsw i64 %0, 1
  %vla = alloca i8, i64 %add, align 16
  %has_donors = getelementptr inbounds nuw i8, ptr %table, i64 32
  %1 = load i8, ptr %has_donors, align 8, !range !7, !noundef !8
  %loadedv = trunc nuw i8 %1 to i1
  br i1 %loadedv, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  call fastcc void @find_overlaps(ptr noundef nonnull %table, ptr noundef %buffers, ptr noundef %vla)
  br label %if.end

if.end:                                           ; preds = %if.then, %entry
  %result_count = getelementptr inbounds nuw i8, ptr %table, i64 24
  %2 = load i64, ptr %result_count, align 8
  %cmp.not64 = icmp slt i64 %2, 1
  br i1 %cmp.not64, label %cleanup25, label %for.body.lr.ph

for.body.lr.ph:                                   ; preds = %if.end
  %leaves = getelementptr inbounds nuw i8, ptr %table, i64 8
  %len.i = getelementptr inbounds nuw i8, ptr %dims.i, i64 8
  %3 = getelementptr inbounds nuw i8, ptr %dims.i, i64 12
  br label %for.body

for.body:                                         ; preds = %for.body.lr.ph, %for.inc
  %index.065 = phi i64 [ 0, %for.body.lr.ph ], [ %inc, %for.inc ]
  %4 = load i64, ptr %argument_count, align 8
  %add2 = add nsw i64 %4, %index.065
  %5 = load ptr, ptr %leaves, align 8
  %arrayidx = getelementptr inbounds %struct.Leaf, ptr %5, i64 %add2
  %donor3 = getelementptr inbounds nuw i8, ptr %arrayidx, i64 40
  %6 = load i64, ptr %donor3, align 8
  %cmp4 = icmp slt i64 %6, 0
  br i1 %cmp4, label %cond.true, label %cond.false

cond.true:                                        ; preds = %for.body
  %call = call fastcc ptr @new_array(ptr noundef nonnull %arrayidx)
  br label %cond.end

cond.false:                                       ; preds = %for.body
  %call5 = call ptr @PyTuple_GetItem(ptr noundef %arguments, i64 noundef %6) #9
  %arrayidx6 = getelementptr inbounds nuw ptr, ptr %buffers, i64 %6
  %7 = load ptr, ptr %arrayidx6, align 8
  %arrayidx7 = getelementptr inbounds nuw i8, ptr %vla, i64 %6
  %8 = load i8, ptr %arrayidx7, align 1, !range !7, !noundef !8
  %loadedv8 = trunc nuw i8 %8 to i1
  br i1 %loadedv8, label %if.then.i, label %lor.lhs.false.i

lor.lhs.false.i:                                  ; preds = %cond.false
  %ob_type.i = getelementptr inbounds nuw i8, ptr %call5, i64 8
  %9 = load ptr, ptr %ob_type.i, align 8
  %10 = load ptr, ptr @PyArray_API, align 8
  %arrayidx.i = getelementptr inbounds nuw i8, ptr %10, i64 16
  %11 = load ptr, ptr %arrayidx.i, align 8
  %cmp.i = icmp eq ptr %9, %11
  br i1 %cmp.i, label %lor.lhs.false1.i, label %if.then.i

lor.lhs.false1.i:                                 ; preds = %lor.lhs.false.i
  %flags.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 64
  %12 = load i32, ptr %flags.i.i.i, align 8
  %13 = and i32 %12, 1024
  %tobool.not.i = icmp eq i32 %13, 0
  br i1 %tobool.not.i, label %if.then.i, label %if.end6.i

if.then.i:                                        ; preds = %lor.lhs.false1.i, %lor.lhs.false.i, %cond.false
  %call2.i = call fastcc ptr @new_array(ptr noundef nonnull readonly %arrayidx)
  %tobool3.not.i = icmp eq ptr %call2.i, null
  br i1 %tobool3.not.i, label %cleanup25, label %if.end11.thread

if.end11.thread:                                  ; preds = %if.then.i
  %data.i.i.i = getelementptr inbounds nuw i8, ptr %call2.i, i64 16
  %14 = load ptr, ptr %data.i.i.i, align 8
  %bytes.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 24
  %15 = load i64, ptr %bytes.i, align 8
  call void @llvm.memcpy.p0.p0.i64(ptr align 1 %14, ptr readonly align 1 %7, i64 %15, i1 false)
  %16 = load ptr, ptr %data.i.i.i, align 8
  %arrayidx1360 = getelementptr inbounds ptr, ptr %buffers, i64 %add2
  store ptr %16, ptr %arrayidx1360, align 8
  br label %if.then15

if.end6.i:                                        ; preds = %lor.lhs.false1.i
  %scalar_type.i.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 32
  %17 = load ptr, ptr %scalar_type.i.i, align 8
  %cmp.i25.i = icmp eq ptr %9, %17
  br i1 %cmp.i25.i, label %if.end13.i, label %if.end3.i.i

if.end3.i.i:                                      ; preds = %if.end6.i
  %and.i.i.i = and i32 %12, 257
  %cmp.i.not.i.i = icmp eq i32 %and.i.i.i, 257
  br i1 %cmp.i.not.i.i, label %lor.lhs.false.i.i, label %if.then9.i

lor.lhs.false.i.i:                                ; preds = %if.end3.i.i
  %nd.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 24
  %18 = load i32, ptr %nd.i.i.i, align 8
  %conv.i26.i = sext i32 %18 to i64
  %rank.i.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %19 = load i64, ptr %rank.i.i, align 8
  %cmp6.not.i.i = icmp eq i64 %19, %conv.i26.i
  br i1 %cmp6.not.i.i, label %for.cond.preheader.i.i, label %if.then9.i

for.cond.preheader.i.i:                           ; preds = %lor.lhs.false.i.i
  %cmp12.not43.i.i = icmp sgt i32 %18, 0
  br i1 %cmp12.not43.i.i, label %for.body.lr.ph.i.i, label %for.end.i.i

for.body.lr.ph.i.i:                               ; preds = %for.cond.preheader.i.i
  %dimensions.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 32
  %20 = load ptr, ptr %dimensions.i.i.i, align 8
  %dims.i.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %21 = load ptr, ptr %dims.i.i, align 8
  br label %for.body.i.i

for.cond.i.i:                                     ; preds = %for.body.i.i
  %indvars.iv.next.i.i = add nuw nsw i64 %indvars.iv.i.i, 1
  %exitcond.not.i.i = icmp eq i64 %indvars.iv.next.i.i, %conv.i26.i
  br i1 %exitcond.not.i.i, label %for.end.i.i, label %for.body.i.i, !llvm.loop !3

for.body.i.i:                                     ; preds = %for.cond.i.i, %for.body.lr.ph.i.i
  %indvars.iv.i.i = phi i64 [ 0, %for.body.lr.ph.i.i ], [ %indvars.iv.next.i.i, %for.cond.i.i ]
  %arrayidx.i.i.i = getelementptr inbounds nuw i64, ptr %20, i64 %indvars.iv.i.i
  %22 = load i64, ptr %arrayidx.i.i.i, align 8
  %arrayidx15.i.i = getelementptr inbounds nuw i64, ptr %21, i64 %indvars.iv.i.i
  %23 = load i64, ptr %arrayidx15.i.i, align 8
  %cmp16.not.i.i = icmp eq i64 %22, %23
  br i1 %cmp16.not.i.i, label %for.cond.i.i, label %if.then9.i

for.end.i.i:                                      ; preds = %for.cond.i.i, %for.cond.preheader.i.i
  %descr.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 56
  %24 = load ptr, ptr %descr.i.i.i, align 8
  %25 = load ptr, ptr %arrayidx, align 8
  %call22.i.i = call i32 @PyObject_RichCompareBool(ptr noundef %24, ptr noundef %25, i32 noundef 2) #9
  %cmp23.i.i = icmp eq i32 %call22.i.i, 1
  br i1 %cmp23.i.i, label %matching_data.exit.i, label %if.then9.i

matching_data.exit.i:                             ; preds = %for.end.i.i
  %data.i.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 16
  %26 = load ptr, ptr %data.i.i.i.i, align 8
  %tobool8.not.i = icmp eq ptr %26, null
  br i1 %tobool8.not.i, label %if.then9.i, label %if.end13.i

if.then9.i:                                       ; preds = %for.body.i.i, %matching_data.exit.i, %for.end.i.i, %lor.lhs.false.i.i, %if.end3.i.i
  call void @llvm.lifetime.start.p0(ptr nonnull %dims.i) #9
  %dims10.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %27 = load ptr, ptr %dims10.i, align 8
  store ptr %27, ptr %dims.i, align 8
  %rank.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %28 = load i64, ptr %rank.i, align 8
  %conv.i = trunc i64 %28 to i32
  store i32 %conv.i, ptr %len.i, align 8
  store i32 0, ptr %3, align 4
  %29 = load ptr, ptr @PyArray_API, align 8
  %arrayidx11.i = getelementptr inbounds nuw i8, ptr %29, i64 1080
  %30 = load ptr, ptr %arrayidx11.i, align 8
  %call12.i = call ptr %30(ptr noundef %call5, ptr noundef nonnull %dims.i, i32 noundef 0) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %dims.i) #9
  br label %cond.end

if.end13.i:                                       ; preds = %matching_data.exit.i, %if.end6.i
  call void @Py_IncRef(ptr noundef nonnull %call5) #9
  br label %if.end11

cond.end:                                         ; preds = %if.then9.i, %cond.true
  %cond = phi ptr [ %call, %cond.true ], [ %call12.i, %if.then9.i ]
  %tobool.not.not = icmp eq ptr %cond, null
  br i1 %tobool.not.not, label %cleanup25, label %if.end11

if.end11:                                         ; preds = %if.end13.i, %cond.end
  %cond54 = phi ptr [ %cond, %cond.end ], [ %call5, %if.end13.i ]
  %data.i.i = getelementptr inbounds nuw i8, ptr %cond54, i64 16
  %31 = load ptr, ptr %data.i.i, align 8
  %arrayidx13 = getelementptr inbounds ptr, ptr %buffers, i64 %add2
  store ptr %31, ptr %arrayidx13, align 8
  %cmp14 = icmp sgt i64 %6, -1
  br i1 %cmp14, label %if.then15, label %for.inc

if.then15:                                        ; preds = %if.end11.thread, %if.end11
  %32 = phi ptr [ %16, %if.end11.thread ], [ %31, %if.end11 ]
  %cond5463 = phi ptr [ %call2.i, %if.end11.thread ], [ %cond54, %if.end11 ]
  %arrayidx17 = getelementptr inbounds nuw ptr, ptr %buffers, i64 %6
  store ptr %32, ptr %arrayidx17, align 8
  br label %for.inc

for.inc:                                          ; preds = %if.end11, %if.then15
  %cond5462 = phi ptr [ %cond54, %if.end11 ], [ %cond5463, %if.then15 ]
  %call19 = call i32 @PyTuple_SetItem(ptr noundef nonnull %results, i64 noundef %index.065, ptr noundef nonnull %cond5462) #9
  %inc = add nuw nsw i64 %index.065, 1
  %33 = load i64, ptr %result_count, align 8
  %cmp.not.not = icmp slt i64 %inc, %33
  br i1 %cmp.not.not, label %for.body, label %cleanup25, !llvm.loop !9

cleanup25:                                        ; preds = %cond.end, %for.inc, %if.then.i, %if.end
  %cmp.not.lcssa = phi i1 [ true, %if.end ], [ false, %if.then.i ], [ true, %for.inc ], [ false, %cond.end ]
  ret i1 %cmp.not.lcssa
}

declare void @Py_IncRef(ptr noundef) local_unnamed_addr #1

declare void @Py_DecRef(ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

declare i64 @PyTuple_Size(ptr noundef) local_unnamed_addr #1

declare i32 @PyObject_RichCompareBool(ptr noundef, ptr noundef, i32 noundef) local_unnamed_addr #1

; Function Attrs: nofree nounwind uwtable
define internal fastcc void @find_overlaps(ptr noundef readonly captures(none) %table, ptr noundef nonnull readonly captures(none) %buffers, ptr noundef nonnull writeonly captures(none) %overlaps) unnamed_addr #3 {
entry:
  %argument_count = getelementptr inbounds nuw i8, ptr %table, i64 16
  %0 = load i64, ptr %argument_count, align 8
  %vla = alloca %struct.Span, i64 %0, align 16
  %cmp58 = icmp sgt i64 %0, 0
  br i1 %cmp58, label %for.body.lr.ph, label %for.cond.cleanup.thread

for.cond.cleanup.thread:                          ; preds = %entry
  call void @qsort(ptr noundef nonnull %vla, i64 noundef 0, i64 noundef 24, ptr noundef nonnull @by_start) #9
  br label %for.cond.cleanup12

for.body.lr.ph:                                   ; preds = %entry
  %leaves = getelementptr inbounds nuw i8, ptr %table, i64 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %if.end
  call void @qsort(ptr noundef nonnull %vla, i64 noundef %count.1, i64 noundef 24, ptr noundef nonnull @by_start) #9
  %cmp1161 = icmp sgt i64 %count.1, 1
  br i1 %cmp1161, label %for.body13, label %for.cond.cleanup12

for.body:                                         ; preds = %for.body.lr.ph, %if.end
  %count.060 = phi i64 [ 0, %for.body.lr.ph ], [ %count.1, %if.end ]
  %slot.059 = phi i64 [ 0, %for.body.lr.ph ], [ %inc9, %if.end ]
  %arrayidx = getelementptr inbounds nuw ptr, ptr %buffers, i64 %slot.059
  %1 = load ptr, ptr %arrayidx, align 8
  %2 = ptrtoint ptr %1 to i64
  %3 = load ptr, ptr %leaves, align 8
  %arrayidx2 = getelementptr inbounds nuw %struct.Leaf, ptr %3, i64 %slot.059
  %bytes = getelementptr inbounds nuw i8, ptr %arrayidx2, i64 24
  %4 = load i64, ptr %bytes, align 8
  %add = add i64 %4, %2
  %cmp3 = icmp ugt i64 %add, %2
  br i1 %cmp3, label %if.then, label %if.end

if.then:                                          ; preds = %for.body
  %inc = add nsw i64 %count.060, 1
  %arrayidx4 = getelementptr inbounds %struct.Span, ptr %vla, i64 %count.060
  store i64 %2, ptr %arrayidx4, align 8
  %.compoundliteral.sroa.2.0.arrayidx4.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx4, i64 8
  store i64 %add, ptr %.compoundliteral.sroa.2.0.arrayidx4.sroa_idx, align 8
  %.compoundliteral.sroa.3.0.arrayidx4.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx4, i64 16
  store i64 %slot.059, ptr %.compoundliteral.sroa.3.0.arrayidx4.sroa_idx, align 8
  br label %if.end

if.end:                                           ; preds = %if.then, %for.body
  %count.1 = phi i64 [ %inc, %if.then ], [ %count.060, %for.body ]
  %arrayidx8 = getelementptr inbounds nuw i8, ptr %overlaps, i64 %slot.059
  store i8 0, ptr %arrayidx8, align 1
  %inc9 = add nuw nsw i64 %slot.059, 1
  %5 = load i64, ptr %argument_count, align 8
  %cmp = icmp slt i64 %inc9, %5
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !llvm.loop !10

for.cond.cleanup12:                               ; preds = %if.end26, %for.cond.cleanup.thread, %for.cond.cleanup
  ret void

for.body13:                                       ; preds = %for.cond.cleanup, %if.end26
  %longest.063 = phi i64 [ %spec.select, %if.end26 ], [ 0, %for.cond.cleanup ]
  %next.062 = phi i64 [ %inc35, %if.end26 ], [ 1, %for.cond.cleanup ]
  %arrayidx14 = getelementptr inbounds nuw %struct.Span, ptr %vla, i64 %next.062
  %6 = load i64, ptr %arrayidx14, align 8
  %arrayidx16 = getelementptr inbounds nuw %struct.Span, ptr %vla, i64 %longest.063
  %end17 = getelementptr inbounds nuw i8, ptr %arrayidx16, i64 8
  %7 = load i64, ptr %end17, align 8
  %cmp18 = icmp ult i64 %6, %7
  br i1 %cmp18, label %if.then19, label %if.end26

if.then19:                                        ; preds = %for.body13
  %slot21 = getelementptr inbounds nuw i8, ptr %arrayidx16, i64 16
  %8 = load i64, ptr %slot21, align 8
  %arrayidx22 = getelementptr inbounds i8, ptr %overlaps, i64 %8
  store i8 1, ptr %arrayidx22, align 1
  %slot24 = getelementptr inbounds nuw i8, ptr %arrayidx14, i64 16
  %9 = load i64, ptr %slot24, align 8
  %arrayidx25 = getelementptr inbounds i8, ptr %overlaps, i64 %9
  store i8 1, ptr %arrayidx25, align 1
  br label %if.end26

if.end26:                                         ; preds = %if.then19, %for.body13
  %end28 = getelementptr inbounds nuw i8, ptr %arrayidx14, i64 8
  %10 = load i64, ptr %end28, align 8
  %cmp31 = icmp ugt i64 %10, %7
  %spec.select = select i1 %cmp31, i64 %next.062, i64 %longest.063
  %inc35 = add nuw nsw i64 %next.062, 1
  %exitcond.not = icmp eq i64 %inc35, %count.1
  br i1 %exitcond.not, label %for.cond.cleanup12, label %for.body13, !llvm.loop !11
}

; Function Attrs: nounwind uwtable
define internal fastcc ptr @new_array(ptr noundef readonly captures(none) %leaf) unnamed_addr #0 {
entry:
  %0 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_blocks, i64 136), align 8
  %bytes = getelementptr inbounds nuw i8, ptr %leaf, i64 24
  %1 = load i64, ptr %bytes, align 8
  %call = tail call ptr %0(ptr noundef null, i64 noundef %1) #9
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %2 = load ptr, ptr @ResourceExhausted, align 8
  %3 = load i64, ptr %bytes, align 8
  %call2 = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %2, ptr noundef nonnull @.str.2, i64 noundef %3) #9
  br label %cleanup10

if.end:                                           ; preds = %entry
  %4 = load ptr, ptr %leaf, align 8
  tail call void @Py_IncRef(ptr noundef %4) #9
  %5 = load ptr, ptr @PyArray_API, align 8
  %arrayidx = getelementptr inbounds nuw i8, ptr %5, i64 752
  %6 = load ptr, ptr %arrayidx, align 8
  %arrayidx3 = getelementptr inbounds nuw i8, ptr %5, i64 16
  %7 = load ptr, ptr %arrayidx3, align 8
  %8 = load ptr, ptr %leaf, align 8
  %rank = getelementptr inbounds nuw i8, ptr %leaf, i64 8
  %9 = load i64, ptr %rank, align 8
  %conv = trunc i64 %9 to i32
  %dims = getelementptr inbounds nuw i8, ptr %leaf, i64 16
  %10 = load ptr, ptr %dims, align 8
  %call5 = tail call ptr %6(ptr noundef %7, ptr noundef %8, i32 noundef %conv, ptr noundef %10, ptr noundef null, ptr noundef nonnull %call, i32 noundef 1281, ptr noundef null) #9
  %tobool6.not = icmp eq ptr %call5, null
  br i1 %tobool6.not, label %if.then7, label %if.end9

if.then7:                                         ; preds = %if.end
  %11 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_blocks, i64 160), align 8
  %12 = load i64, ptr %bytes, align 8
  tail call void %11(ptr noundef null, ptr noundef nonnull %call, i64 noundef %12) #9
  br label %cleanup10

if.end9:                                          ; preds = %if.end
  %flags1.i = getelementptr inbounds nuw i8, ptr %call5, i64 64
  %13 = load i32, ptr %flags1.i, align 8
  %or.i = or i32 %13, 4
  store i32 %or.i, ptr %flags1.i, align 8
  %14 = load ptr, ptr @block_handler, align 8
  %mem_handler = getelementptr inbounds nuw i8, ptr %call5, i64 88
  store ptr %14, ptr %mem_handler, align 8
  tail call void @Py_IncRef(ptr noundef %14) #9
  br label %cleanup10

cleanup10:                                        ; preds = %if.then7, %if.end9, %if.then
  %retval.1 = phi ptr [ %call2, %if.then ], [ %call5, %if.end9 ], [ null, %if.then7 ]
  ret ptr %retval.1
}

declare i32 @PyTuple_SetItem(ptr noundef, i64 noundef, ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #4

; Function Attrs: nofree
declare void @qsort(ptr noundef, i64 noundef, i64 noundef, ptr noundef captures(none)) local_unnamed_addr #5

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable
define internal range(i32 -1, 2) i32 @by_start(ptr noundef readonly captures(none) %first, ptr noundef readonly captures(none) %second) #6 {
entry:
  %0 = load i64, ptr %first, align 8
  %1 = load i64, ptr %second, align 8
  %sub = tail call i32 @llvm.ucmp.i32.i64(i64 %0, i64 %1)
  ret i32 %sub
}

declare ptr @PyErr_Format(ptr noundef, ptr noundef, ...) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #7

declare ptr @PyEval_SaveThread() local_unnamed_addr #1

declare void @PyEval_RestoreThread(ptr noundef) local_unnamed_addr #1

declare i32 @PyList_Append(ptr noundef, ptr noundef) local_unnamed_addr #1

declare void @PyErr_Restore(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #1

declare ptr @PyObject_Type(ptr noundef) local_unnamed_addr #1

declare ptr @PyException_GetTraceback(ptr noundef) local_unnamed_addr #1

declare i64 @PyList_Size(ptr noundef) local_unnamed_addr #1

declare ptr @PyList_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #1

declare i32 @PyList_SetSlice(ptr noundef, i64 noundef, i64 noundef, ptr noundef) local_unnamed_addr #1

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #8

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #9

declare ptr @PyImport_ImportModule(ptr noundef) local_unnamed_addr #1

declare i32 @PyErr_ExceptionMatches(ptr noundef) local_unnamed_addr #1

declare void @PyErr_Clear() local_unnamed_addr #1

declare ptr @PyObject_GetAttrString(ptr noundef, ptr noundef) local_unnamed_addr #1

declare void @PyErr_SetString(ptr noundef, ptr noundef) local_unnamed_addr #1

declare ptr @PyCapsule_GetPointer(ptr noundef, ptr noundef) local_unnamed_addr #1

declare void @_Py_Dealloc(ptr noundef) local_unnamed_addr #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare range(i32 -1, 2) i32 @llvm.ucmp.i32.i64(i64, i64) #10

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { nofree "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #8 = { nounwind memory(argmem: write) }
attributes #9 = { nounwind }
attributes #10 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
!7 = !{i8 0, i8 2}
!8 = !{}
!9 = distinct !{!9, !4, !5}
!10 = distinct !{!10, !4, !5}
!11 = distinct !{!11, !4, !5}
