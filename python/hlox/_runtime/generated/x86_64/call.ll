; Made by `make native` from call.c. Do not edit. 3496bc961cd62986
; ModuleID = 'python/hlox/_runtime/call.c'
source_filename = "python/hlox/_runtime/call.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.PyDataMem_Handler = type { [127 x i8], i8, %struct.PyDataMemAllocator }
%struct.PyDataMemAllocator = type { ptr, ptr, ptr, ptr, ptr }
%struct._typeobject = type opaque
%struct.Leaf = type { ptr, i64, ptr, i64, ptr, i64, i64, i64, i8 }
%struct.PyArray_Dims = type { ptr, i32 }
%struct.hlox_run = type { %struct.hlox_context, i8, i64, i64, i64 }
%struct.hlox_context = type { ptr, ptr, i64, i64 }
%struct.Span = type { i64, i64, i64 }

@.str = private unnamed_addr constant [9 x i8] c"__call__\00", align 1
@hlox_method = local_unnamed_addr global { ptr, ptr, i32, [4 x i8], ptr } { ptr @.str, ptr @call, i32 3, [4 x i8] zeroinitializer, ptr null }, align 8
@ResourceExhausted = internal unnamed_addr global ptr null, align 8
@block_handler = internal unnamed_addr global ptr null, align 8
@hlox_blocks = external global %struct.PyDataMem_Handler, align 8
@.str.1 = private unnamed_addr constant [12 x i8] c"mem_handler\00", align 1
@PyArray_API = internal unnamed_addr global ptr null, align 8
@.str.2 = private unnamed_addr constant [50 x i8] c"out of memory for bounded arguments, of %zd bytes\00", align 1
@.str.3 = private unnamed_addr constant [58 x i8] c"out of memory for a result or the workspace, of %zd bytes\00", align 1
@.str.4 = private unnamed_addr constant [30 x i8] c"numpy._core._multiarray_umath\00", align 1
@PyExc_ModuleNotFoundError = external local_unnamed_addr global ptr, align 8
@.str.5 = private unnamed_addr constant [29 x i8] c"numpy.core._multiarray_umath\00", align 1
@.str.6 = private unnamed_addr constant [11 x i8] c"_ARRAY_API\00", align 1
@PyCapsule_Type = external global %struct._typeobject, align 1
@PyExc_RuntimeError = external local_unnamed_addr global ptr, align 8
@.str.7 = private unnamed_addr constant [35 x i8] c"_ARRAY_API is not PyCapsule object\00", align 1
@.str.8 = private unnamed_addr constant [27 x i8] c"_ARRAY_API is NULL pointer\00", align 1
@.str.9 = private unnamed_addr constant [75 x i8] c"module compiled against ABI version 0x%x but this version of numpy is 0x%x\00", align 1
@.str.10 = private unnamed_addr constant [329 x i8] c"module was compiled against NumPy C-API version 0x%x (NumPy 2.0) but the running NumPy has C-API version 0x%x. Check the section C-API incompatibility at the Troubleshooting ImportError section at https://numpy.org/devdocs/user/troubleshooting-importerror.html#c-api-incompatibility for indications on how to solve this problem.\00", align 1
@.str.11 = private unnamed_addr constant [41 x i8] c"FATAL: module compiled as unknown endian\00", align 1
@.str.12 = private unnamed_addr constant [86 x i8] c"FATAL: module compiled as little endian, but detected different endianness at runtime\00", align 1

; Function Attrs: nounwind uwtable
define internal ptr @call(ptr noundef %self, ptr noundef %arguments, ptr noundef %keywords) #0 {
entry:
  %call = tail call ptr @PyTuple_GetItem(ptr noundef %self, i64 noundef 0) #12
  %call1 = tail call ptr @PyLong_AsVoidPtr(ptr noundef %call) #12
  %argument_size_count = getelementptr inbounds nuw i8, ptr %call1, i64 40
  %0 = load i64, ptr %argument_size_count, align 8
  %result_size_count = getelementptr inbounds nuw i8, ptr %call1, i64 48
  %1 = load i64, ptr %result_size_count, align 8
  %add = sub i64 0, %1
  %tobool.not = icmp eq i64 %0, %add
  br i1 %tobool.not, label %if.end, label %land.lhs.true

land.lhs.true:                                    ; preds = %entry
  %has_donors = getelementptr inbounds nuw i8, ptr %call1, i64 32
  %2 = load i8, ptr %has_donors, align 8, !range !3, !noundef !4
  %loadedv = trunc nuw i8 %2 to i1
  %tobool3 = icmp ne ptr %keywords, null
  %or.cond = or i1 %tobool3, %loadedv
  br i1 %or.cond, label %if.end, label %if.then

if.then:                                          ; preds = %land.lhs.true
  %call4 = tail call fastcc ptr @call_bounded(ptr noundef nonnull %call1, ptr noundef %arguments)
  br label %cleanup23

if.end:                                           ; preds = %land.lhs.true, %entry
  %argument_count = getelementptr inbounds nuw i8, ptr %call1, i64 16
  %3 = load i64, ptr %argument_count, align 8
  %result_count = getelementptr inbounds nuw i8, ptr %call1, i64 24
  %4 = load i64, ptr %result_count, align 8
  %add5 = add i64 %3, 1
  %add6 = add i64 %add5, %4
  %5 = tail call ptr @llvm.stacksave.p0()
  %vla = alloca ptr, i64 %add6, align 16
  %tobool7.not = icmp eq ptr %keywords, null
  br i1 %tobool7.not, label %lor.lhs.false, label %if.then9

lor.lhs.false:                                    ; preds = %if.end
  %call.i = tail call i64 @PyTuple_Size(ptr noundef %arguments) #12
  %6 = load i64, ptr %argument_count, align 8
  %cmp.not.i = icmp eq i64 %call.i, %6
  br i1 %cmp.not.i, label %for.cond.preheader.i, label %if.then9

for.cond.preheader.i:                             ; preds = %lor.lhs.false
  %cmp226.i = icmp slt i64 %call.i, 1
  br i1 %cmp226.i, label %if.end11, label %for.body.lr.ph.i

for.body.lr.ph.i:                                 ; preds = %for.cond.preheader.i
  %leaves.i = getelementptr inbounds nuw i8, ptr %call1, i64 8
  br label %for.body.i

for.body.i:                                       ; preds = %for.inc.i, %for.body.lr.ph.i
  %slot.027.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %inc.i, %for.inc.i ]
  %call3.i = tail call ptr @PyTuple_GetItem(ptr noundef %arguments, i64 noundef %slot.027.i) #12
  %7 = load ptr, ptr %leaves.i, align 8
  %arrayidx.i = getelementptr inbounds nuw %struct.Leaf, ptr %7, i64 %slot.027.i
  %ob_type.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 8
  %8 = load ptr, ptr %ob_type.i.i.i, align 8
  %scalar_type.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 32
  %9 = load ptr, ptr %scalar_type.i.i, align 8
  %cmp.i.i = icmp eq ptr %8, %9
  br i1 %cmp.i.i, label %matching_data.exit.thread18.i, label %if.end.i.i

matching_data.exit.thread18.i:                    ; preds = %for.body.i
  %obval.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %arrayidx520.i = getelementptr inbounds nuw ptr, ptr %vla, i64 %slot.027.i
  store ptr %obval.i.i, ptr %arrayidx520.i, align 8
  br label %for.inc.i

if.end.i.i:                                       ; preds = %for.body.i
  %10 = load ptr, ptr @PyArray_API, align 8
  %arrayidx.i.i = getelementptr inbounds nuw i8, ptr %10, i64 16
  %11 = load ptr, ptr %arrayidx.i.i, align 8
  %cmp1.i.i = icmp eq ptr %8, %11
  br i1 %cmp1.i.i, label %if.end3.i.i, label %if.then9

if.end3.i.i:                                      ; preds = %if.end.i.i
  %may_be_unaligned.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 64
  %12 = load i8, ptr %may_be_unaligned.i.i, align 8, !range !3, !noundef !4
  %loadedv.i.i = trunc nuw i8 %12 to i1
  %flags.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 64
  %13 = load i32, ptr %flags.i.i.i.i, align 8
  %14 = select i1 %loadedv.i.i, i32 -2, i32 -258
  %15 = or i32 %14, %13
  %cmp.i.not.i.i = icmp eq i32 %15, -1
  br i1 %cmp.i.not.i.i, label %lor.lhs.false.i.i, label %if.then9

lor.lhs.false.i.i:                                ; preds = %if.end3.i.i
  %nd.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 24
  %16 = load i32, ptr %nd.i.i.i, align 8
  %conv.i.i = sext i32 %16 to i64
  %rank.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %17 = load i64, ptr %rank.i.i, align 8
  %cmp6.not.i.i = icmp eq i64 %17, %conv.i.i
  br i1 %cmp6.not.i.i, label %for.cond.preheader.i.i, label %if.then9

for.cond.preheader.i.i:                           ; preds = %lor.lhs.false.i.i
  %cmp12.not46.i.i = icmp sgt i32 %16, 0
  br i1 %cmp12.not46.i.i, label %for.body.lr.ph.i.i, label %for.end.i.i

for.body.lr.ph.i.i:                               ; preds = %for.cond.preheader.i.i
  %dimensions.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 32
  %18 = load ptr, ptr %dimensions.i.i.i, align 8
  %dims.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %19 = load ptr, ptr %dims.i.i, align 8
  br label %for.body.i.i

for.cond.i.i:                                     ; preds = %for.body.i.i
  %indvars.iv.next.i.i = add nuw nsw i64 %indvars.iv.i.i, 1
  %exitcond.not.i.i = icmp eq i64 %indvars.iv.next.i.i, %conv.i.i
  br i1 %exitcond.not.i.i, label %for.end.i.i, label %for.body.i.i, !llvm.loop !5

for.body.i.i:                                     ; preds = %for.cond.i.i, %for.body.lr.ph.i.i
  %indvars.iv.i.i = phi i64 [ 0, %for.body.lr.ph.i.i ], [ %indvars.iv.next.i.i, %for.cond.i.i ]
  %arrayidx.i.i.i = getelementptr inbounds nuw i64, ptr %18, i64 %indvars.iv.i.i
  %20 = load i64, ptr %arrayidx.i.i.i, align 8
  %arrayidx15.i.i = getelementptr inbounds nuw i64, ptr %19, i64 %indvars.iv.i.i
  %21 = load i64, ptr %arrayidx15.i.i, align 8
  %cmp16.not.i.i = icmp eq i64 %20, %21
  br i1 %cmp16.not.i.i, label %for.cond.i.i, label %if.then9

for.end.i.i:                                      ; preds = %for.cond.i.i, %for.cond.preheader.i.i
  %descr.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 56
  %22 = load ptr, ptr %descr.i.i.i, align 8
  %23 = load ptr, ptr %arrayidx.i, align 8
  %call22.i.i = tail call i32 @PyObject_RichCompareBool(ptr noundef %22, ptr noundef %23, i32 noundef 2) #12
  %cmp23.i.i = icmp eq i32 %call22.i.i, 1
  br i1 %cmp23.i.i, label %matching_data.exit.i, label %if.then9

matching_data.exit.i:                             ; preds = %for.end.i.i
  %data.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %24 = load ptr, ptr %data.i.i.i.i, align 8
  %arrayidx5.i = getelementptr inbounds nuw ptr, ptr %vla, i64 %slot.027.i
  store ptr %24, ptr %arrayidx5.i, align 8
  %tobool.not.i = icmp eq ptr %24, null
  br i1 %tobool.not.i, label %if.then9, label %for.inc.i

for.inc.i:                                        ; preds = %matching_data.exit.i, %matching_data.exit.thread18.i
  %inc.i = add nuw nsw i64 %slot.027.i, 1
  %25 = load i64, ptr %argument_count, align 8
  %cmp2.not.i = icmp slt i64 %inc.i, %25
  br i1 %cmp2.not.i, label %for.body.i, label %if.end11, !llvm.loop !8

if.then9:                                         ; preds = %matching_data.exit.i, %if.end.i.i, %if.end3.i.i, %lor.lhs.false.i.i, %for.end.i.i, %for.body.i.i, %lor.lhs.false, %if.end
  %fallback = getelementptr inbounds nuw i8, ptr %call1, i64 80
  %26 = load ptr, ptr %fallback, align 8
  %call10 = tail call ptr @PyObject_Call(ptr noundef %26, ptr noundef %arguments, ptr noundef %keywords) #12
  br label %cleanup

if.end11:                                         ; preds = %for.inc.i, %for.cond.preheader.i
  %27 = load i64, ptr %result_count, align 8
  %call13 = tail call ptr @PyTuple_New(i64 noundef %27) #12
  %tobool14.not = icmp eq ptr %call13, null
  br i1 %tobool14.not, label %if.end22, label %land.lhs.true15

land.lhs.true15:                                  ; preds = %if.end11
  %call16 = call fastcc zeroext i1 @make_results(ptr noundef nonnull %call1, ptr noundef %arguments, ptr noundef %call13, ptr noundef %vla)
  br i1 %call16, label %land.lhs.true17, label %if.end22

land.lhs.true17:                                  ; preds = %land.lhs.true15
  %call18 = call fastcc zeroext i1 @run(ptr noundef nonnull %call1, ptr noundef %vla)
  br i1 %call18, label %if.then19, label %if.end22

if.then19:                                        ; preds = %land.lhs.true17
  %returns_tuple = getelementptr inbounds nuw i8, ptr %call1, i64 33
  %28 = load i8, ptr %returns_tuple, align 1, !range !3, !noundef !4
  %loadedv20 = trunc nuw i8 %28 to i1
  br i1 %loadedv20, label %cond.end, label %cond.false

cond.false:                                       ; preds = %if.then19
  %call21 = call ptr @PyTuple_GetItem(ptr noundef nonnull %call13, i64 noundef 0) #12
  br label %cond.end

cond.end:                                         ; preds = %if.then19, %cond.false
  %cond = phi ptr [ %call21, %cond.false ], [ %call13, %if.then19 ]
  call void @Py_IncRef(ptr noundef %cond) #12
  br label %if.end22

if.end22:                                         ; preds = %cond.end, %land.lhs.true17, %land.lhs.true15, %if.end11
  %answer.0 = phi ptr [ %cond, %cond.end ], [ null, %land.lhs.true17 ], [ null, %land.lhs.true15 ], [ null, %if.end11 ]
  call void @Py_DecRef(ptr noundef %call13) #12
  br label %cleanup

cleanup:                                          ; preds = %if.end22, %if.then9
  %retval.0 = phi ptr [ %call10, %if.then9 ], [ %answer.0, %if.end22 ]
  call void @llvm.stackrestore.p0(ptr %5)
  br label %cleanup23

cleanup23:                                        ; preds = %cleanup, %if.then
  %retval.1 = phi ptr [ %retval.0, %cleanup ], [ %call4, %if.then ]
  ret ptr %retval.1
}

; Function Attrs: nounwind uwtable
define void @hlox_initialize(ptr noundef %resource_exhausted) local_unnamed_addr #0 {
entry:
  store ptr %resource_exhausted, ptr @ResourceExhausted, align 8
  %call.i = tail call ptr @PyImport_ImportModule(ptr noundef nonnull @.str.4) #12
  %cmp.i = icmp eq ptr %call.i, null
  br i1 %cmp.i, label %land.lhs.true.i, label %if.end5.i

land.lhs.true.i:                                  ; preds = %entry
  %0 = load ptr, ptr @PyExc_ModuleNotFoundError, align 8
  %call1.i = tail call i32 @PyErr_ExceptionMatches(ptr noundef %0) #12
  %tobool.not.i = icmp eq i32 %call1.i, 0
  br i1 %tobool.not.i, label %if.end, label %if.end.i

if.end.i:                                         ; preds = %land.lhs.true.i
  tail call void @PyErr_Clear() #12
  %call2.i = tail call ptr @PyImport_ImportModule(ptr noundef nonnull @.str.5) #12
  %cmp3.i = icmp eq ptr %call2.i, null
  br i1 %cmp3.i, label %if.end, label %if.end5.i

if.end5.i:                                        ; preds = %if.end.i, %entry
  %numpy.063.i = phi ptr [ %call2.i, %if.end.i ], [ %call.i, %entry ]
  %call6.i = tail call ptr @PyObject_GetAttrString(ptr noundef nonnull %numpy.063.i, ptr noundef nonnull @.str.6) #12
  %1 = load i64, ptr %numpy.063.i, align 8
  %dec.i.i = add nsw i64 %1, -1
  store i64 %dec.i.i, ptr %numpy.063.i, align 8
  %cmp.i.i = icmp eq i64 %dec.i.i, 0
  br i1 %cmp.i.i, label %if.then.i.i, label %Py_DECREF.exit.i

if.then.i.i:                                      ; preds = %if.end5.i
  tail call void @_Py_Dealloc(ptr noundef nonnull %numpy.063.i) #12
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
  tail call void @PyErr_SetString(ptr noundef %3, ptr noundef nonnull @.str.7) #12
  %4 = load i64, ptr %call6.i, align 8
  %dec.i50.i = add nsw i64 %4, -1
  store i64 %dec.i50.i, ptr %call6.i, align 8
  %cmp.i51.i = icmp eq i64 %dec.i50.i, 0
  br i1 %cmp.i51.i, label %if.then.i52.i, label %if.end

if.then.i52.i:                                    ; preds = %if.then12.i
  tail call void @_Py_Dealloc(ptr noundef nonnull %call6.i) #12
  br label %if.end

if.end13.i:                                       ; preds = %if.end9.i
  %call14.i = tail call ptr @PyCapsule_GetPointer(ptr noundef nonnull %call6.i, ptr noundef null) #12
  store ptr %call14.i, ptr @PyArray_API, align 8
  %5 = load i64, ptr %call6.i, align 8
  %dec.i54.i = add nsw i64 %5, -1
  store i64 %dec.i54.i, ptr %call6.i, align 8
  %cmp.i55.i = icmp eq i64 %dec.i54.i, 0
  br i1 %cmp.i55.i, label %if.then.i56.i, label %Py_DECREF.exit57.i

if.then.i56.i:                                    ; preds = %if.end13.i
  tail call void @_Py_Dealloc(ptr noundef nonnull %call6.i) #12
  %.pr.i = load ptr, ptr @PyArray_API, align 8
  br label %Py_DECREF.exit57.i

Py_DECREF.exit57.i:                               ; preds = %if.then.i56.i, %if.end13.i
  %6 = phi ptr [ %call14.i, %if.end13.i ], [ %.pr.i, %if.then.i56.i ]
  %cmp15.i = icmp eq ptr %6, null
  br i1 %cmp15.i, label %if.then16.i, label %if.end17.i

if.then16.i:                                      ; preds = %Py_DECREF.exit57.i
  %7 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %7, ptr noundef nonnull @.str.8) #12
  br label %if.end

if.end17.i:                                       ; preds = %Py_DECREF.exit57.i
  %8 = load ptr, ptr %6, align 8
  %call18.i = tail call i32 %8() #12
  %cmp19.i = icmp ugt i32 %call18.i, 33554432
  br i1 %cmp19.i, label %if.then20.i, label %if.end24.i

if.then20.i:                                      ; preds = %if.end17.i
  %9 = load ptr, ptr @PyExc_RuntimeError, align 8
  %10 = load ptr, ptr @PyArray_API, align 8
  %11 = load ptr, ptr %10, align 8
  %call22.i = tail call i32 %11() #12
  %call23.i = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %9, ptr noundef nonnull @.str.9, i32 noundef 33554432, i32 noundef %call22.i) #12
  br label %if.end

if.end24.i:                                       ; preds = %if.end17.i
  %12 = load ptr, ptr @PyArray_API, align 8
  %arrayidx25.i = getelementptr inbounds nuw i8, ptr %12, i64 1688
  %13 = load ptr, ptr %arrayidx25.i, align 8
  %call26.i = tail call i32 %13() #12
  %cmp27.i = icmp slt i32 %call26.i, 18
  br i1 %cmp27.i, label %if.then28.i, label %if.end30.i

if.then28.i:                                      ; preds = %if.end24.i
  %14 = load ptr, ptr @PyExc_RuntimeError, align 8
  %call29.i = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %14, ptr noundef nonnull @.str.10, i32 noundef 18, i32 noundef %call26.i) #12
  br label %if.end

if.end30.i:                                       ; preds = %if.end24.i
  %15 = load ptr, ptr @PyArray_API, align 8
  %arrayidx31.i = getelementptr inbounds nuw i8, ptr %15, i64 1680
  %16 = load ptr, ptr %arrayidx31.i, align 8
  %call32.i = tail call i32 %16() #12
  switch i32 %call32.i, label %if.then37.i [
    i32 0, label %if.then34.i
    i32 1, label %_import_array.exit
  ]

if.then34.i:                                      ; preds = %if.end30.i
  %17 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %17, ptr noundef nonnull @.str.11) #12
  br label %if.end

if.then37.i:                                      ; preds = %if.end30.i
  %18 = load ptr, ptr @PyExc_RuntimeError, align 8
  tail call void @PyErr_SetString(ptr noundef %18, ptr noundef nonnull @.str.12) #12
  br label %if.end

_import_array.exit:                               ; preds = %if.end30.i
  %19 = load ptr, ptr @block_handler, align 8
  %tobool.not = icmp eq ptr %19, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:                                          ; preds = %_import_array.exit
  %call1 = tail call ptr @PyCapsule_New(ptr noundef nonnull @hlox_blocks, ptr noundef nonnull @.str.1, ptr noundef null) #12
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

; Function Attrs: nounwind uwtable
define internal fastcc ptr @call_bounded(ptr noundef readonly captures(none) %table, ptr noundef %arguments) unnamed_addr #0 {
entry:
  %bytes.i.i = alloca i64, align 8
  %argument_count = getelementptr inbounds nuw i8, ptr %table, i64 16
  %0 = load i64, ptr %argument_count, align 8
  %result_count = getelementptr inbounds nuw i8, ptr %table, i64 24
  %1 = load i64, ptr %result_count, align 8
  %add = add nsw i64 %1, %0
  %vla = alloca ptr, i64 %add, align 16
  %argument_size_count = getelementptr inbounds nuw i8, ptr %table, i64 40
  %2 = load i64, ptr %argument_size_count, align 8
  %add1 = add nsw i64 %2, 1
  %vla2 = alloca i32, i64 %add1, align 16
  %hides_sizes.i = getelementptr inbounds nuw i8, ptr %table, i64 36
  %3 = load i8, ptr %hides_sizes.i, align 4, !range !3, !noundef !4
  %loadedv.i = trunc nuw i8 %3 to i1
  %spec.select = select i1 %loadedv.i, i64 %2, i64 0
  %call.i = tail call i64 @PyTuple_Size(ptr noundef %arguments) #12
  %4 = load i64, ptr %argument_count, align 8
  %sub.i = sub nsw i64 %4, %spec.select
  %cmp.not.i = icmp eq i64 %call.i, %sub.i
  br i1 %cmp.not.i, label %for.cond.preheader.i, label %if.end

for.cond.preheader.i:                             ; preds = %entry
  %cmp2.not124.i = icmp slt i64 %4, 1
  br i1 %cmp2.not124.i, label %cond.true, label %for.body.lr.ph.i

for.body.lr.ph.i:                                 ; preds = %for.cond.preheader.i
  %leaves.i = getelementptr inbounds nuw i8, ptr %table, i64 8
  %stagings.i.i = getelementptr inbounds nuw i8, ptr %table, i64 72
  %staging_bytes.i.i = getelementptr inbounds nuw i8, ptr %table, i64 56
  br label %for.body.i

for.body.i:                                       ; preds = %for.inc35.i, %for.body.lr.ph.i
  %staging.0 = phi ptr [ null, %for.body.lr.ph.i ], [ %staging.2, %for.inc35.i ]
  %sizes.addr.0127.i = phi ptr [ %vla2, %for.body.lr.ph.i ], [ %sizes.addr.1.lcssa.i, %for.inc35.i ]
  %number.0126.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %inc.i, %for.inc35.i ]
  %slot.0125.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %inc36.i, %for.inc35.i ]
  %5 = load ptr, ptr %leaves.i, align 8
  %arrayidx.i = getelementptr inbounds %struct.Leaf, ptr %5, i64 %slot.0125.i
  %inc.i = add nuw nsw i64 %number.0126.i, 1
  %call3.i = call ptr @PyTuple_GetItem(ptr noundef %arguments, i64 noundef %number.0126.i) #12
  %ob_type.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 8
  %6 = load ptr, ptr %ob_type.i.i.i, align 8
  %scalar_type.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 32
  %7 = load ptr, ptr %scalar_type.i.i, align 8
  %cmp.i.i = icmp eq ptr %6, %7
  br i1 %cmp.i.i, label %matching_data.exit.thread109.i, label %if.end.i.i

matching_data.exit.thread109.i:                   ; preds = %for.body.i
  %obval.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %arrayidx5111.i = getelementptr inbounds ptr, ptr %vla, i64 %slot.0125.i
  store ptr %obval.i.i, ptr %arrayidx5111.i, align 8
  br label %if.end18.i

if.end.i.i:                                       ; preds = %for.body.i
  %8 = load ptr, ptr @PyArray_API, align 8
  %arrayidx.i.i = getelementptr inbounds nuw i8, ptr %8, i64 16
  %9 = load ptr, ptr %arrayidx.i.i, align 8
  %cmp1.i.i = icmp eq ptr %6, %9
  br i1 %cmp1.i.i, label %if.end3.i.i, label %matching_data.exit.thread.i

if.end3.i.i:                                      ; preds = %if.end.i.i
  %may_be_unaligned.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 64
  %10 = load i8, ptr %may_be_unaligned.i.i, align 8, !range !3, !noundef !4
  %loadedv.i.i = trunc nuw i8 %10 to i1
  %flags.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 64
  %11 = load i32, ptr %flags.i.i.i.i, align 8
  %12 = select i1 %loadedv.i.i, i32 -2, i32 -258
  %13 = or i32 %12, %11
  %cmp.i.not.i.i = icmp eq i32 %13, -1
  br i1 %cmp.i.not.i.i, label %lor.lhs.false.i.i, label %matching_data.exit.thread.i

lor.lhs.false.i.i:                                ; preds = %if.end3.i.i
  %nd.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 24
  %14 = load i32, ptr %nd.i.i.i, align 8
  %conv.i.i = sext i32 %14 to i64
  %rank.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %15 = load i64, ptr %rank.i.i, align 8
  %cmp6.not.i.i = icmp eq i64 %15, %conv.i.i
  br i1 %cmp6.not.i.i, label %for.cond.preheader.i.i, label %matching_data.exit.thread.i

for.cond.preheader.i.i:                           ; preds = %lor.lhs.false.i.i
  %cmp12.not46.i.i = icmp sgt i32 %14, 0
  br i1 %cmp12.not46.i.i, label %for.body.lr.ph.i.i, label %for.end.i.i

for.body.lr.ph.i.i:                               ; preds = %for.cond.preheader.i.i
  %dimensions.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 32
  %16 = load ptr, ptr %dimensions.i.i.i, align 8
  %dims.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %17 = load ptr, ptr %dims.i.i, align 8
  br label %for.body.i.i

for.cond.i.i:                                     ; preds = %for.body.i.i
  %indvars.iv.next.i.i = add nuw nsw i64 %indvars.iv.i.i, 1
  %exitcond.not.i.i = icmp eq i64 %indvars.iv.next.i.i, %conv.i.i
  br i1 %exitcond.not.i.i, label %for.end.i.i, label %for.body.i.i, !llvm.loop !5

for.body.i.i:                                     ; preds = %for.cond.i.i, %for.body.lr.ph.i.i
  %indvars.iv.i.i = phi i64 [ 0, %for.body.lr.ph.i.i ], [ %indvars.iv.next.i.i, %for.cond.i.i ]
  %arrayidx.i.i.i = getelementptr inbounds nuw i64, ptr %16, i64 %indvars.iv.i.i
  %18 = load i64, ptr %arrayidx.i.i.i, align 8
  %arrayidx15.i.i = getelementptr inbounds nuw i64, ptr %17, i64 %indvars.iv.i.i
  %19 = load i64, ptr %arrayidx15.i.i, align 8
  %cmp16.not.i.i = icmp eq i64 %18, %19
  br i1 %cmp16.not.i.i, label %for.cond.i.i, label %matching_data.exit.thread.i

for.end.i.i:                                      ; preds = %for.cond.i.i, %for.cond.preheader.i.i
  %descr.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 56
  %20 = load ptr, ptr %descr.i.i.i, align 8
  %21 = load ptr, ptr %arrayidx.i, align 8
  %call22.i.i = call i32 @PyObject_RichCompareBool(ptr noundef %20, ptr noundef %21, i32 noundef 2) #12
  %cmp23.i.i = icmp eq i32 %call22.i.i, 1
  br i1 %cmp23.i.i, label %matching_data.exit.i, label %matching_data.exit.thread.i

matching_data.exit.thread.i:                      ; preds = %for.body.i.i, %for.end.i.i, %lor.lhs.false.i.i, %if.end3.i.i, %if.end.i.i
  %arrayidx5106.i = getelementptr inbounds ptr, ptr %vla, i64 %slot.0125.i
  store ptr null, ptr %arrayidx5106.i, align 8
  br label %if.then6.i

matching_data.exit.i:                             ; preds = %for.end.i.i
  %data.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %22 = load ptr, ptr %data.i.i.i.i, align 8
  %arrayidx5.i = getelementptr inbounds ptr, ptr %vla, i64 %slot.0125.i
  store ptr %22, ptr %arrayidx5.i, align 8
  %tobool.not.i = icmp eq ptr %22, null
  br i1 %tobool.not.i, label %if.then6.i, label %if.end18.i

if.then6.i:                                       ; preds = %matching_data.exit.i, %matching_data.exit.thread.i
  %arrayidx5108.i = phi ptr [ %arrayidx5106.i, %matching_data.exit.thread.i ], [ %arrayidx5.i, %matching_data.exit.i ]
  %dynamic_axes.i.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 48
  %23 = load i64, ptr %dynamic_axes.i.i, align 8
  %tobool.not.i.i = icmp eq i64 %23, 0
  br i1 %tobool.not.i.i, label %cond.end, label %lor.lhs.false.i76.i

lor.lhs.false.i76.i:                              ; preds = %if.then6.i
  %24 = load ptr, ptr %ob_type.i.i.i, align 8
  %25 = load ptr, ptr @PyArray_API, align 8
  %arrayidx.i77.i = getelementptr inbounds nuw i8, ptr %25, i64 16
  %26 = load ptr, ptr %arrayidx.i77.i, align 8
  %cmp.i78.i = icmp eq ptr %24, %26
  br i1 %cmp.i78.i, label %if.end.i79.i, label %cond.end

if.end.i79.i:                                     ; preds = %lor.lhs.false.i76.i
  %nd.i.i80.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 24
  %27 = load i32, ptr %nd.i.i80.i, align 8
  %conv.i81.i = sext i32 %27 to i64
  %rank.i82.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %28 = load i64, ptr %rank.i82.i, align 8
  %cmp1.i83.i = icmp eq i64 %28, %conv.i81.i
  br i1 %cmp1.i83.i, label %land.lhs.true.i.i, label %cond.end

land.lhs.true.i.i:                                ; preds = %if.end.i79.i
  %dims.i84.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %29 = load ptr, ptr %dims.i84.i, align 8
  %cmp17.i.i.i = icmp slt i32 %27, 1
  br i1 %cmp17.i.i.i, label %can_be_staged.exit.i, label %for.body.lr.ph.i.i.i

for.body.lr.ph.i.i.i:                             ; preds = %land.lhs.true.i.i
  %dimensions.i.i.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 32
  %30 = load ptr, ptr %dimensions.i.i.i.i, align 8
  %wide.trip.count.i.i.i = zext nneg i32 %27 to i64
  br label %for.body.i.i.i

for.body.i.i.i:                                   ; preds = %if.end.i.i.i, %for.body.lr.ph.i.i.i
  %indvars.iv.i.i.i = phi i64 [ 0, %for.body.lr.ph.i.i.i ], [ %indvars.iv.next.i.i.i, %if.end.i.i.i ]
  %arrayidx.i.i.i.i = getelementptr inbounds nuw i64, ptr %30, i64 %indvars.iv.i.i.i
  %31 = load i64, ptr %arrayidx.i.i.i.i, align 8
  %32 = shl nuw i64 1, %indvars.iv.i.i.i
  %33 = and i64 %32, %23
  %tobool.not.i.i.i = icmp eq i64 %33, 0
  %arrayidx4.i.i.i = getelementptr inbounds nuw i64, ptr %29, i64 %indvars.iv.i.i.i
  %34 = load i64, ptr %arrayidx4.i.i.i, align 8
  br i1 %tobool.not.i.i.i, label %cond.false.i.i.i, label %cond.true.i.i.i

cond.true.i.i.i:                                  ; preds = %for.body.i.i.i
  %cmp2.i.i.i = icmp sgt i64 %31, %34
  br i1 %cmp2.i.i.i, label %cond.end, label %if.end.i.i.i

cond.false.i.i.i:                                 ; preds = %for.body.i.i.i
  %cmp5.not.i.i.i = icmp eq i64 %31, %34
  br i1 %cmp5.not.i.i.i, label %if.end.i.i.i, label %cond.end

if.end.i.i.i:                                     ; preds = %cond.false.i.i.i, %cond.true.i.i.i
  %indvars.iv.next.i.i.i = add nuw nsw i64 %indvars.iv.i.i.i, 1
  %exitcond.not.i.i.i = icmp eq i64 %indvars.iv.next.i.i.i, %wide.trip.count.i.i.i
  br i1 %exitcond.not.i.i.i, label %can_be_staged.exit.i, label %for.body.i.i.i, !llvm.loop !9

can_be_staged.exit.i:                             ; preds = %if.end.i.i.i, %land.lhs.true.i.i
  %descr.i.i85.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 56
  %35 = load ptr, ptr %descr.i.i85.i, align 8
  %36 = load ptr, ptr %arrayidx.i, align 8
  %call7.i.i = call i32 @PyObject_RichCompareBool(ptr noundef %35, ptr noundef %36, i32 noundef 2) #12
  %cmp8.i.i = icmp eq i32 %call7.i.i, 1
  br i1 %cmp8.i.i, label %if.end9.i, label %cond.end

if.end9.i:                                        ; preds = %can_be_staged.exit.i
  %tobool10.not.i = icmp eq ptr %staging.0, null
  br i1 %tobool10.not.i, label %land.lhs.true.i, label %if.end14.i

land.lhs.true.i:                                  ; preds = %if.end9.i
  %37 = load ptr, ptr %stagings.i.i, align 8
  %call.i.i.i = call i64 @PyList_Size(ptr noundef %37) #12
  %tobool.not.i.i86.i = icmp eq i64 %call.i.i.i, 0
  br i1 %tobool.not.i.i86.i, label %take_idle.exit.thread.i.i, label %take_idle.exit.i.i

take_idle.exit.thread.i.i:                        ; preds = %land.lhs.true.i
  call void @llvm.lifetime.start.p0(ptr nonnull %bytes.i.i) #12
  %38 = load i64, ptr %staging_bytes.i.i, align 8
  %add11.i.i = add nsw i64 %38, 64
  store i64 %add11.i.i, ptr %bytes.i.i, align 8
  br label %lor.lhs.false.i89.i

take_idle.exit.i.i:                               ; preds = %land.lhs.true.i
  %sub.i.i.i = add nsw i64 %call.i.i.i, -1
  %call1.i.i.i = call ptr @PyList_GetItem(ptr noundef %37, i64 noundef %sub.i.i.i) #12
  call void @Py_IncRef(ptr noundef %call1.i.i.i) #12
  %call3.i.i.i = call i32 @PyList_SetSlice(ptr noundef %37, i64 noundef %sub.i.i.i, i64 noundef %call.i.i.i, ptr noundef null) #12
  call void @llvm.lifetime.start.p0(ptr nonnull %bytes.i.i) #12
  %39 = load i64, ptr %staging_bytes.i.i, align 8
  %add.i.i = add nsw i64 %39, 64
  store i64 %add.i.i, ptr %bytes.i.i, align 8
  %tobool.not.i87.i = icmp eq ptr %call1.i.i.i, null
  br i1 %tobool.not.i87.i, label %lor.lhs.false.i89.i, label %take_staging.exit.thread.i

lor.lhs.false.i89.i:                              ; preds = %take_idle.exit.i.i, %take_idle.exit.thread.i.i
  %40 = load ptr, ptr @PyArray_API, align 8
  %arrayidx.i90.i = getelementptr inbounds nuw i8, ptr %40, i64 1464
  %41 = load ptr, ptr %arrayidx.i90.i, align 8
  %arrayidx1.i.i = getelementptr inbounds nuw i8, ptr %40, i64 360
  %42 = load ptr, ptr %arrayidx1.i.i, align 8
  %call2.i.i = call ptr %42(i32 noundef 2) #12
  %call3.i.i = call ptr %41(i32 noundef 1, ptr noundef nonnull %bytes.i.i, ptr noundef %call2.i.i, i32 noundef 0) #12
  %tobool4.not.i.i = icmp eq ptr %call3.i.i, null
  br i1 %tobool4.not.i.i, label %take_staging.exit.i, label %take_staging.exit.thread.i

take_staging.exit.thread.i:                       ; preds = %lor.lhs.false.i89.i, %take_idle.exit.i.i
  %retval.0.i88.ph.i = phi ptr [ %call3.i.i, %lor.lhs.false.i89.i ], [ %call1.i.i.i, %take_idle.exit.i.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %bytes.i.i) #12
  br label %if.end14.i

take_staging.exit.i:                              ; preds = %lor.lhs.false.i89.i
  %43 = load ptr, ptr @ResourceExhausted, align 8
  %44 = load i64, ptr %bytes.i.i, align 8
  %call5.i.i = call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %43, ptr noundef nonnull @.str.2, i64 noundef %44) #12
  call void @llvm.lifetime.end.p0(ptr nonnull %bytes.i.i) #12
  %tobool12.not.i = icmp eq ptr %call5.i.i, null
  br i1 %tobool12.not.i, label %if.end, label %if.end14.i

if.end14.i:                                       ; preds = %take_staging.exit.i, %take_staging.exit.thread.i, %if.end9.i
  %staging.1 = phi ptr [ %call5.i.i, %take_staging.exit.i ], [ %retval.0.i88.ph.i, %take_staging.exit.thread.i ], [ %staging.0, %if.end9.i ]
  %data.i.i.i = getelementptr inbounds nuw i8, ptr %staging.1, i64 16
  %45 = load ptr, ptr %data.i.i.i, align 8
  %over_boundary.i = getelementptr inbounds nuw i8, ptr %45, i64 63
  %aligned_result.i = call align 64 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary.i, i64 -64)
  %staging_offset.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 56
  %46 = load i64, ptr %staging_offset.i, align 8
  %add.ptr.i = getelementptr inbounds i8, ptr %aligned_result.i, i64 %46
  store ptr %add.ptr.i, ptr %arrayidx5108.i, align 8
  %47 = load ptr, ptr %dims.i84.i, align 8
  %bytes.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 24
  %48 = load i64, ptr %bytes.i, align 8
  %49 = load i32, ptr %nd.i.i80.i, align 8
  %cmp9.i.i = icmp sgt i32 %49, 0
  br i1 %cmp9.i.i, label %for.body.lr.ph.i95.i, label %for.end.i93.i

for.body.lr.ph.i95.i:                             ; preds = %if.end14.i
  %dimensions.i.i96.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 32
  %50 = load ptr, ptr %dimensions.i.i96.i, align 8
  %wide.trip.count.i.i = zext nneg i32 %49 to i64
  br label %for.body.i97.i

for.cond.i101.i:                                  ; preds = %for.body.i97.i
  %indvars.iv.next.i102.i = add nuw nsw i64 %indvars.iv.i98.i, 1
  %exitcond.not.i103.i = icmp eq i64 %indvars.iv.next.i102.i, %wide.trip.count.i.i
  br i1 %exitcond.not.i103.i, label %for.end.i93.i, label %for.body.i97.i, !llvm.loop !10

for.body.i97.i:                                   ; preds = %for.cond.i101.i, %for.body.lr.ph.i95.i
  %indvars.iv.i98.i = phi i64 [ 0, %for.body.lr.ph.i95.i ], [ %indvars.iv.next.i102.i, %for.cond.i101.i ]
  %arrayidx.i.i99.i = getelementptr inbounds nuw i64, ptr %50, i64 %indvars.iv.i98.i
  %51 = load i64, ptr %arrayidx.i.i99.i, align 8
  %tobool.not.i100.i = icmp eq i64 %51, 0
  br i1 %tobool.not.i100.i, label %if.end18.i, label %for.cond.i101.i

for.end.i93.i:                                    ; preds = %for.cond.i101.i, %if.end14.i
  %data.i.i94.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 16
  %52 = load ptr, ptr %data.i.i94.i, align 8
  call fastcc void @copy_live(ptr noundef nonnull readonly %call3.i, ptr noundef readonly %47, i32 noundef 0, ptr noundef %52, ptr noundef %add.ptr.i, i64 noundef %48)
  br label %if.end18.i

if.end18.i:                                       ; preds = %for.body.i97.i, %for.end.i93.i, %matching_data.exit.i, %matching_data.exit.thread109.i
  %staging.2 = phi ptr [ %staging.0, %matching_data.exit.thread109.i ], [ %staging.0, %matching_data.exit.i ], [ %staging.1, %for.end.i93.i ], [ %staging.1, %for.body.i97.i ]
  %53 = load i8, ptr %hides_sizes.i, align 4, !range !3, !noundef !4
  %loadedv21117.i = trunc nuw i8 %53 to i1
  br i1 %loadedv21117.i, label %land.rhs.lr.ph.i, label %for.inc35.i

land.rhs.lr.ph.i:                                 ; preds = %if.end18.i
  %rank.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %dynamic_axes.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 48
  %dimensions.i.i = getelementptr inbounds nuw i8, ptr %call3.i, i64 32
  br label %land.rhs.outer.i

land.rhs.outer.i:                                 ; preds = %if.then27.i, %land.rhs.lr.ph.i
  %indvars.iv.ph.i = phi i64 [ %indvars.iv.next140.i, %if.then27.i ], [ 0, %land.rhs.lr.ph.i ]
  %sizes.addr.1119.ph.i = phi ptr [ %incdec.ptr.i, %if.then27.i ], [ %sizes.addr.0127.i, %land.rhs.lr.ph.i ]
  %slot.1118.ph.i = phi i64 [ %inc30.i, %if.then27.i ], [ %slot.0125.i, %land.rhs.lr.ph.i ]
  %54 = load i64, ptr %rank.i, align 8
  %cmp22.i59 = icmp sgt i64 %54, %indvars.iv.ph.i
  br i1 %cmp22.i59, label %for.body25.i.lr.ph, label %for.inc35.i

for.body25.i.lr.ph:                               ; preds = %land.rhs.outer.i
  %55 = load i64, ptr %dynamic_axes.i, align 8
  br label %for.body25.i

for.body25.i:                                     ; preds = %for.body25.i.lr.ph, %for.inc.i
  %indvars.iv.i60 = phi i64 [ %indvars.iv.ph.i, %for.body25.i.lr.ph ], [ %indvars.iv.next.i, %for.inc.i ]
  %56 = shl nuw i64 1, %indvars.iv.i60
  %57 = and i64 %55, %56
  %tobool26.not.i = icmp eq i64 %57, 0
  br i1 %tobool26.not.i, label %for.inc.i, label %if.then27.i

if.then27.i:                                      ; preds = %for.body25.i
  %58 = load ptr, ptr %dimensions.i.i, align 8
  %arrayidx.i104.i = getelementptr inbounds nuw i64, ptr %58, i64 %indvars.iv.i60
  %59 = load i64, ptr %arrayidx.i104.i, align 8
  %conv29.i = trunc i64 %59 to i32
  store i32 %conv29.i, ptr %sizes.addr.1119.ph.i, align 4
  %incdec.ptr.i = getelementptr inbounds nuw i8, ptr %sizes.addr.1119.ph.i, i64 4
  %inc30.i = add nsw i64 %slot.1118.ph.i, 1
  %arrayidx31.i = getelementptr inbounds ptr, ptr %vla, i64 %inc30.i
  store ptr %sizes.addr.1119.ph.i, ptr %arrayidx31.i, align 8
  %.pre.i = load i8, ptr %hides_sizes.i, align 4, !range !3
  %60 = trunc nuw i8 %.pre.i to i1
  %indvars.iv.next140.i = add nuw nsw i64 %indvars.iv.i60, 1
  br i1 %60, label %land.rhs.outer.i, label %for.inc35.i, !llvm.loop !11

for.inc.i:                                        ; preds = %for.body25.i
  %indvars.iv.next.i = add i64 %indvars.iv.i60, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next.i, %54
  br i1 %exitcond.not, label %for.inc35.i, label %for.body25.i, !llvm.loop !11

for.inc35.i:                                      ; preds = %if.then27.i, %land.rhs.outer.i, %for.inc.i, %if.end18.i
  %slot.1.lcssa.i = phi i64 [ %slot.0125.i, %if.end18.i ], [ %slot.1118.ph.i, %for.inc.i ], [ %slot.1118.ph.i, %land.rhs.outer.i ], [ %inc30.i, %if.then27.i ]
  %sizes.addr.1.lcssa.i = phi ptr [ %sizes.addr.0127.i, %if.end18.i ], [ %sizes.addr.1119.ph.i, %for.inc.i ], [ %sizes.addr.1119.ph.i, %land.rhs.outer.i ], [ %incdec.ptr.i, %if.then27.i ]
  %inc36.i = add nsw i64 %slot.1.lcssa.i, 1
  %61 = load i64, ptr %argument_count, align 8
  %cmp2.not.not.i = icmp slt i64 %inc36.i, %61
  br i1 %cmp2.not.not.i, label %for.body.i, label %cond.true, !llvm.loop !12

cond.true:                                        ; preds = %for.inc35.i, %for.cond.preheader.i
  %staging.3 = phi ptr [ null, %for.cond.preheader.i ], [ %staging.2, %for.inc35.i ]
  %call3 = call fastcc ptr @bounded_results(ptr noundef nonnull %table, ptr noundef %vla)
  br label %cond.end

cond.end:                                         ; preds = %can_be_staged.exit.i, %if.end.i79.i, %lor.lhs.false.i76.i, %if.then6.i, %cond.false.i.i.i, %cond.true.i.i.i, %cond.true
  %retval.3.i43 = phi i1 [ true, %cond.true ], [ false, %cond.false.i.i.i ], [ false, %cond.true.i.i.i ], [ false, %if.then6.i ], [ false, %lor.lhs.false.i76.i ], [ false, %if.end.i79.i ], [ false, %can_be_staged.exit.i ]
  %staging.342 = phi ptr [ %staging.3, %cond.true ], [ %staging.0, %cond.false.i.i.i ], [ %staging.0, %cond.true.i.i.i ], [ %staging.0, %if.then6.i ], [ %staging.0, %lor.lhs.false.i76.i ], [ %staging.0, %if.end.i79.i ], [ %staging.0, %can_be_staged.exit.i ]
  %cond = phi ptr [ %call3, %cond.true ], [ null, %cond.false.i.i.i ], [ null, %cond.true.i.i.i ], [ null, %if.then6.i ], [ null, %lor.lhs.false.i76.i ], [ null, %if.end.i79.i ], [ null, %can_be_staged.exit.i ]
  %tobool.not = icmp eq ptr %staging.342, null
  br i1 %tobool.not, label %if.end, label %land.lhs.true

land.lhs.true:                                    ; preds = %cond.end
  %call4 = call ptr @PyErr_Occurred() #12
  %tobool5.not = icmp eq ptr %call4, null
  br i1 %tobool5.not, label %if.then, label %if.end

if.then:                                          ; preds = %land.lhs.true
  %stagings = getelementptr inbounds nuw i8, ptr %table, i64 72
  %62 = load ptr, ptr %stagings, align 8
  %call6 = call i32 @PyList_Append(ptr noundef %62, ptr noundef nonnull %staging.342) #12
  br label %if.end

if.end:                                           ; preds = %take_staging.exit.i, %entry, %if.then, %land.lhs.true, %cond.end
  %cond50 = phi ptr [ %cond, %cond.end ], [ %cond, %if.then ], [ %cond, %land.lhs.true ], [ null, %entry ], [ null, %take_staging.exit.i ]
  %staging.34249 = phi ptr [ null, %cond.end ], [ %staging.342, %if.then ], [ %staging.342, %land.lhs.true ], [ null, %entry ], [ null, %take_staging.exit.i ]
  %retval.3.i4348 = phi i1 [ %retval.3.i43, %cond.end ], [ %retval.3.i43, %if.then ], [ %retval.3.i43, %land.lhs.true ], [ false, %entry ], [ false, %take_staging.exit.i ]
  call void @Py_DecRef(ptr noundef %staging.34249) #12
  %call7 = call ptr @PyErr_Occurred() #12
  %tobool8.not = icmp eq ptr %call7, null
  br i1 %tobool8.not, label %if.then9, label %if.end20

if.then9:                                         ; preds = %if.end
  br i1 %retval.3.i4348, label %if.end13, label %if.then11

if.then11:                                        ; preds = %if.then9
  %fallback = getelementptr inbounds nuw i8, ptr %table, i64 80
  %63 = load ptr, ptr %fallback, align 8
  %call12 = call ptr @PyObject_Call(ptr noundef %63, ptr noundef %arguments, ptr noundef null) #12
  br label %cleanup

if.end13:                                         ; preds = %if.then9
  %returns_tuple = getelementptr inbounds nuw i8, ptr %table, i64 33
  %64 = load i8, ptr %returns_tuple, align 1, !range !3, !noundef !4
  %loadedv14 = trunc nuw i8 %64 to i1
  br i1 %loadedv14, label %cond.end18, label %cond.false16

cond.false16:                                     ; preds = %if.end13
  %call17 = call ptr @PyTuple_GetItem(ptr noundef %cond50, i64 noundef 0) #12
  br label %cond.end18

cond.end18:                                       ; preds = %if.end13, %cond.false16
  %cond19 = phi ptr [ %call17, %cond.false16 ], [ %cond50, %if.end13 ]
  call void @Py_IncRef(ptr noundef %cond19) #12
  br label %if.end20

if.end20:                                         ; preds = %cond.end18, %if.end
  %answer.0 = phi ptr [ null, %if.end ], [ %cond19, %cond.end18 ]
  call void @Py_DecRef(ptr noundef %cond50) #12
  br label %cleanup

cleanup:                                          ; preds = %if.end20, %if.then11
  %retval.0 = phi ptr [ %answer.0, %if.end20 ], [ %call12, %if.then11 ]
  ret ptr %retval.0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare ptr @llvm.stacksave.p0() #3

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
  %1 = load i8, ptr %has_donors, align 8, !range !3, !noundef !4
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
  %call5 = call ptr @PyTuple_GetItem(ptr noundef %arguments, i64 noundef %6) #12
  %arrayidx6 = getelementptr inbounds nuw ptr, ptr %buffers, i64 %6
  %7 = load ptr, ptr %arrayidx6, align 8
  %arrayidx7 = getelementptr inbounds nuw i8, ptr %vla, i64 %6
  %8 = load i8, ptr %arrayidx7, align 1, !range !3, !noundef !4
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
  %may_be_unaligned.i.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 64
  %18 = load i8, ptr %may_be_unaligned.i.i, align 8, !range !3, !noundef !4
  %loadedv.i.i = trunc nuw i8 %18 to i1
  %19 = select i1 %loadedv.i.i, i32 -1026, i32 -1282
  %20 = or i32 %19, %12
  %cmp.i.not.i.i = icmp eq i32 %20, -1
  br i1 %cmp.i.not.i.i, label %lor.lhs.false.i.i, label %if.then9.i

lor.lhs.false.i.i:                                ; preds = %if.end3.i.i
  %nd.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 24
  %21 = load i32, ptr %nd.i.i.i, align 8
  %conv.i26.i = sext i32 %21 to i64
  %rank.i.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %22 = load i64, ptr %rank.i.i, align 8
  %cmp6.not.i.i = icmp eq i64 %22, %conv.i26.i
  br i1 %cmp6.not.i.i, label %for.cond.preheader.i.i, label %if.then9.i

for.cond.preheader.i.i:                           ; preds = %lor.lhs.false.i.i
  %cmp12.not46.i.i = icmp sgt i32 %21, 0
  br i1 %cmp12.not46.i.i, label %for.body.lr.ph.i.i, label %for.end.i.i

for.body.lr.ph.i.i:                               ; preds = %for.cond.preheader.i.i
  %dimensions.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 32
  %23 = load ptr, ptr %dimensions.i.i.i, align 8
  %dims.i.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %24 = load ptr, ptr %dims.i.i, align 8
  br label %for.body.i.i

for.cond.i.i:                                     ; preds = %for.body.i.i
  %indvars.iv.next.i.i = add nuw nsw i64 %indvars.iv.i.i, 1
  %exitcond.not.i.i = icmp eq i64 %indvars.iv.next.i.i, %conv.i26.i
  br i1 %exitcond.not.i.i, label %for.end.i.i, label %for.body.i.i, !llvm.loop !5

for.body.i.i:                                     ; preds = %for.cond.i.i, %for.body.lr.ph.i.i
  %indvars.iv.i.i = phi i64 [ 0, %for.body.lr.ph.i.i ], [ %indvars.iv.next.i.i, %for.cond.i.i ]
  %arrayidx.i.i.i = getelementptr inbounds nuw i64, ptr %23, i64 %indvars.iv.i.i
  %25 = load i64, ptr %arrayidx.i.i.i, align 8
  %arrayidx15.i.i = getelementptr inbounds nuw i64, ptr %24, i64 %indvars.iv.i.i
  %26 = load i64, ptr %arrayidx15.i.i, align 8
  %cmp16.not.i.i = icmp eq i64 %25, %26
  br i1 %cmp16.not.i.i, label %for.cond.i.i, label %if.then9.i

for.end.i.i:                                      ; preds = %for.cond.i.i, %for.cond.preheader.i.i
  %descr.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 56
  %27 = load ptr, ptr %descr.i.i.i, align 8
  %28 = load ptr, ptr %arrayidx, align 8
  %call22.i.i = call i32 @PyObject_RichCompareBool(ptr noundef %27, ptr noundef %28, i32 noundef 2) #12
  %cmp23.i.i = icmp eq i32 %call22.i.i, 1
  br i1 %cmp23.i.i, label %matching_data.exit.i, label %if.then9.i

matching_data.exit.i:                             ; preds = %for.end.i.i
  %data.i.i.i.i = getelementptr inbounds nuw i8, ptr %call5, i64 16
  %29 = load ptr, ptr %data.i.i.i.i, align 8
  %tobool8.not.i = icmp eq ptr %29, null
  br i1 %tobool8.not.i, label %if.then9.i, label %if.end13.i

if.then9.i:                                       ; preds = %for.body.i.i, %matching_data.exit.i, %for.end.i.i, %lor.lhs.false.i.i, %if.end3.i.i
  call void @llvm.lifetime.start.p0(ptr nonnull %dims.i) #12
  %dims10.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %30 = load ptr, ptr %dims10.i, align 8
  store ptr %30, ptr %dims.i, align 8
  %rank.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %31 = load i64, ptr %rank.i, align 8
  %conv.i = trunc i64 %31 to i32
  store i32 %conv.i, ptr %len.i, align 8
  store i32 0, ptr %3, align 4
  %32 = load ptr, ptr @PyArray_API, align 8
  %arrayidx11.i = getelementptr inbounds nuw i8, ptr %32, i64 1080
  %33 = load ptr, ptr %arrayidx11.i, align 8
  %call12.i = call ptr %33(ptr noundef %call5, ptr noundef nonnull %dims.i, i32 noundef 0) #12
  call void @llvm.lifetime.end.p0(ptr nonnull %dims.i) #12
  br label %cond.end

if.end13.i:                                       ; preds = %matching_data.exit.i, %if.end6.i
  call void @Py_IncRef(ptr noundef nonnull %call5) #12
  br label %if.end11

cond.end:                                         ; preds = %if.then9.i, %cond.true
  %cond = phi ptr [ %call, %cond.true ], [ %call12.i, %if.then9.i ]
  %tobool.not.not = icmp eq ptr %cond, null
  br i1 %tobool.not.not, label %cleanup25, label %if.end11

if.end11:                                         ; preds = %if.end13.i, %cond.end
  %cond54 = phi ptr [ %cond, %cond.end ], [ %call5, %if.end13.i ]
  %data.i.i = getelementptr inbounds nuw i8, ptr %cond54, i64 16
  %34 = load ptr, ptr %data.i.i, align 8
  %arrayidx13 = getelementptr inbounds ptr, ptr %buffers, i64 %add2
  store ptr %34, ptr %arrayidx13, align 8
  %cmp14 = icmp sgt i64 %6, -1
  br i1 %cmp14, label %if.then15, label %for.inc

if.then15:                                        ; preds = %if.end11.thread, %if.end11
  %35 = phi ptr [ %16, %if.end11.thread ], [ %34, %if.end11 ]
  %cond5463 = phi ptr [ %call2.i, %if.end11.thread ], [ %cond54, %if.end11 ]
  %arrayidx17 = getelementptr inbounds nuw ptr, ptr %buffers, i64 %6
  store ptr %35, ptr %arrayidx17, align 8
  br label %for.inc

for.inc:                                          ; preds = %if.end11, %if.then15
  %cond5462 = phi ptr [ %cond54, %if.end11 ], [ %cond5463, %if.then15 ]
  %call19 = call i32 @PyTuple_SetItem(ptr noundef nonnull %results, i64 noundef %index.065, ptr noundef nonnull %cond5462) #12
  %inc = add nuw nsw i64 %index.065, 1
  %36 = load i64, ptr %result_count, align 8
  %cmp.not.not = icmp slt i64 %inc, %36
  br i1 %cmp.not.not, label %for.body, label %cleanup25, !llvm.loop !13

cleanup25:                                        ; preds = %cond.end, %for.inc, %if.then.i, %if.end
  %cmp.not.lcssa = phi i1 [ true, %if.end ], [ false, %if.then.i ], [ true, %for.inc ], [ false, %cond.end ]
  ret i1 %cmp.not.lcssa
}

; Function Attrs: nounwind uwtable
define internal fastcc zeroext i1 @run(ptr noundef readonly captures(none) %table, ptr noundef nonnull %buffers) unnamed_addr #0 {
entry:
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %tmp.i3.i.i = alloca i32, align 4
  %tmp2.i.i.i = alloca i32, align 4
  %tmp.i.i.i = alloca i32, align 4
  %this = alloca %struct.hlox_run, align 8
  %workspaces.i = getelementptr inbounds nuw i8, ptr %table, i64 64
  %0 = load ptr, ptr %workspaces.i, align 8
  %call.i.i = tail call i64 @PyList_Size(ptr noundef %0) #12
  %tobool.not.i.i = icmp eq i64 %call.i.i, 0
  br i1 %tobool.not.i.i, label %take_workspace.exit, label %take_idle.exit.i

take_idle.exit.i:                                 ; preds = %entry
  %sub.i.i = add nsw i64 %call.i.i, -1
  %call1.i.i = tail call ptr @PyList_GetItem(ptr noundef %0, i64 noundef %sub.i.i) #12
  tail call void @Py_IncRef(ptr noundef %call1.i.i) #12
  %call3.i.i = tail call i32 @PyList_SetSlice(ptr noundef %0, i64 noundef %sub.i.i, i64 noundef %call.i.i, ptr noundef null) #12
  %tobool.not.i = icmp eq ptr %call1.i.i, null
  br i1 %tobool.not.i, label %take_workspace.exit, label %if.end

take_workspace.exit:                              ; preds = %entry, %take_idle.exit.i
  %leaves.i = getelementptr inbounds nuw i8, ptr %table, i64 8
  %1 = load ptr, ptr %leaves.i, align 8
  %argument_count.i = getelementptr inbounds nuw i8, ptr %table, i64 16
  %2 = load i64, ptr %argument_count.i, align 8
  %result_count.i = getelementptr inbounds nuw i8, ptr %table, i64 24
  %3 = load i64, ptr %result_count.i, align 8
  %4 = getelementptr %struct.Leaf, ptr %1, i64 %2
  %arrayidx.i = getelementptr %struct.Leaf, ptr %4, i64 %3
  %call1.i = tail call fastcc ptr @new_array(ptr noundef %arrayidx.i)
  %tobool.not = icmp eq ptr %call1.i, null
  br i1 %tobool.not, label %cleanup27, label %if.end

if.end:                                           ; preds = %take_idle.exit.i, %take_workspace.exit
  %cond.i41 = phi ptr [ %call1.i, %take_workspace.exit ], [ %call1.i.i, %take_idle.exit.i ]
  %data.i.i = getelementptr inbounds nuw i8, ptr %cond.i41, i64 16
  %5 = load ptr, ptr %data.i.i, align 8
  %releases_gil = getelementptr inbounds nuw i8, ptr %table, i64 34
  %6 = load i8, ptr %releases_gil, align 2, !range !3, !noundef !4
  %loadedv = trunc nuw i8 %6 to i1
  br i1 %loadedv, label %cond.true, label %cond.end

cond.true:                                        ; preds = %if.end
  %call2 = tail call ptr @PyEval_SaveThread() #12
  br label %cond.end

cond.end:                                         ; preds = %if.end, %cond.true
  %cond = phi ptr [ %call2, %cond.true ], [ null, %if.end ]
  %flushes_denormals = getelementptr inbounds nuw i8, ptr %table, i64 35
  %7 = load i8, ptr %flushes_denormals, align 1, !range !3, !noundef !4
  %loadedv3 = trunc nuw i8 %7 to i1
  %conv.i = select i1 %loadedv3, i64 40896, i64 8064
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i)
  %stmxcsr.i.i.i = load i32, ptr %tmp.i.i.i, align 4
  %and.i.i.i = and i32 %stmxcsr.i.i.i, -64
  %conv.i.i.i = zext i32 %and.i.i.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i)
  %cmp.not.i.i = icmp eq i64 %conv.i, %conv.i.i.i
  br i1 %cmp.not.i.i, label %hlox_enter_float_mode.exit, label %if.then.i.i

if.then.i.i:                                      ; preds = %cond.end
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i)
  %stmxcsr.i4.i.i = load i32, ptr %tmp.i3.i.i, align 4
  %and.i5.i.i = and i32 %stmxcsr.i4.i.i, 63
  %8 = trunc nuw nsw i64 %conv.i to i32
  %conv1.i.i.i = or disjoint i32 %and.i5.i.i, %8
  store i32 %conv1.i.i.i, ptr %tmp2.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i)
  br label %hlox_enter_float_mode.exit

hlox_enter_float_mode.exit:                       ; preds = %cond.end, %if.then.i.i
  call void @llvm.lifetime.start.p0(ptr nonnull %this) #12
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(64) %this, i8 0, i64 64, i1 false)
  %overwrites_arguments = getelementptr inbounds nuw i8, ptr %this, i64 32
  %has_donors = getelementptr inbounds nuw i8, ptr %table, i64 32
  %9 = load i8, ptr %has_donors, align 8, !range !3, !noundef !4
  store i8 %9, ptr %overwrites_arguments, align 8
  %10 = load ptr, ptr %table, align 8
  %call7 = call i32 %10(ptr noundef nonnull %buffers, ptr noundef %5, ptr noundef nonnull %this) #12
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i32 %and.i.i.i, %and.i.i
  br i1 %cmp.not.i, label %hlox_set_float_mode.exit, label %if.then.i

if.then.i:                                        ; preds = %hlox_enter_float_mode.exit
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

hlox_set_float_mode.exit:                         ; preds = %hlox_enter_float_mode.exit, %if.then.i
  %tobool9.not = icmp eq ptr %cond, null
  br i1 %tobool9.not, label %if.end11, label %if.then10

if.then10:                                        ; preds = %hlox_set_float_mode.exit
  call void @PyEval_RestoreThread(ptr noundef nonnull %cond) #12
  br label %if.end11

if.end11:                                         ; preds = %if.then10, %hlox_set_float_mode.exit
  %11 = load ptr, ptr %workspaces.i, align 8
  %call12 = call i32 @PyList_Append(ptr noundef %11, ptr noundef nonnull %cond.i41) #12
  call void @Py_DecRef(ptr noundef nonnull %cond.i41) #12
  %cmp14 = icmp eq i32 %call7, 0
  br i1 %cmp14, label %if.then15, label %if.end17

if.then15:                                        ; preds = %if.end11
  %cmp = icmp eq i32 %call12, 0
  br label %cleanup

if.end17:                                         ; preds = %if.end11
  %error19 = getelementptr inbounds nuw i8, ptr %this, i64 8
  %12 = load ptr, ptr %error19, align 8
  %call20 = call ptr @PyObject_Type(ptr noundef %12) #12
  %call21 = call ptr @PyException_GetTraceback(ptr noundef %12) #12
  call void @PyErr_Restore(ptr noundef %call20, ptr noundef %12, ptr noundef %call21) #12
  br label %cleanup

cleanup:                                          ; preds = %if.end17, %if.then15
  %retval.0 = phi i1 [ %cmp, %if.then15 ], [ false, %if.end17 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %this) #12
  br label %cleanup27

cleanup27:                                        ; preds = %take_workspace.exit, %cleanup
  %retval.1 = phi i1 [ %retval.0, %cleanup ], [ false, %take_workspace.exit ]
  ret i1 %retval.1
}

declare void @Py_IncRef(ptr noundef) local_unnamed_addr #1

declare void @Py_DecRef(ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #2

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn
declare void @llvm.stackrestore.p0(ptr) #3

; Function Attrs: nounwind uwtable
define internal fastcc ptr @bounded_results(ptr noundef readonly captures(none) %table, ptr noundef nonnull %buffers) unnamed_addr #0 {
entry:
  %dims.i = alloca [64 x i64], align 16
  %leaves1 = getelementptr inbounds nuw i8, ptr %table, i64 8
  %0 = load ptr, ptr %leaves1, align 8
  %argument_count = getelementptr inbounds nuw i8, ptr %table, i64 16
  %1 = load i64, ptr %argument_count, align 8
  %add.ptr = getelementptr inbounds %struct.Leaf, ptr %0, i64 %1
  %add.ptr3 = getelementptr inbounds ptr, ptr %buffers, i64 %1
  %result_count = getelementptr inbounds nuw i8, ptr %table, i64 24
  %2 = load i64, ptr %result_count, align 8
  %add = add nsw i64 %2, 1
  %vla = alloca i32, i64 %add, align 16
  %hides_sizes = getelementptr inbounds nuw i8, ptr %table, i64 36
  %3 = load i8, ptr %hides_sizes, align 4, !range !3, !noundef !4
  %loadedv = trunc nuw i8 %3 to i1
  br i1 %loadedv, label %cond.true, label %cond.end

cond.true:                                        ; preds = %entry
  %result_size_count = getelementptr inbounds nuw i8, ptr %table, i64 48
  %4 = load i64, ptr %result_size_count, align 8
  br label %cond.end

cond.end:                                         ; preds = %entry, %cond.true
  %cond = phi i64 [ %4, %cond.true ], [ 0, %entry ]
  %sub = sub nsw i64 %2, %cond
  %call = tail call ptr @PyTuple_New(i64 noundef %sub) #12
  %tobool = icmp ne ptr %call, null
  %cmp145 = icmp sgt i64 %sub, 0
  %5 = and i1 %tobool, %cmp145
  br i1 %5, label %for.body, label %cleanup22

for.body:                                         ; preds = %cond.end, %for.inc
  %slot.0147 = phi i64 [ %inc20, %for.inc ], [ 0, %cond.end ]
  %number.0146 = phi i64 [ %inc21, %for.inc ], [ 0, %cond.end ]
  %arrayidx = getelementptr inbounds %struct.Leaf, ptr %add.ptr, i64 %slot.0147
  %call6 = call fastcc ptr @new_array(ptr noundef %arrayidx)
  %tobool7.not = icmp eq ptr %call6, null
  br i1 %tobool7.not, label %if.end65, label %if.end

if.end:                                           ; preds = %for.body
  %call9 = call i32 @PyTuple_SetItem(ptr noundef nonnull %call, i64 noundef %number.0146, ptr noundef nonnull %call6) #12
  %data.i.i = getelementptr inbounds nuw i8, ptr %call6, i64 16
  %6 = load ptr, ptr %data.i.i, align 8
  %arrayidx11 = getelementptr inbounds ptr, ptr %add.ptr3, i64 %slot.0147
  store ptr %6, ptr %arrayidx11, align 8
  %7 = load i8, ptr %hides_sizes, align 4, !range !3, !noundef !4
  %loadedv.i = trunc nuw i8 %7 to i1
  br i1 %loadedv.i, label %hidden_sizes.exit, label %for.inc

hidden_sizes.exit:                                ; preds = %if.end
  %dynamic_axes.i = getelementptr inbounds nuw i8, ptr %arrayidx, i64 48
  %8 = load i64, ptr %dynamic_axes.i, align 8
  %tobool15.not142 = icmp eq i64 %8, 0
  br i1 %tobool15.not142, label %for.inc, label %for.body17.preheader

for.body17.preheader:                             ; preds = %hidden_sizes.exit
  %9 = call range(i64 1, 65) i64 @llvm.ctpop.i64(i64 %8)
  br label %for.body17

for.body17:                                       ; preds = %for.body17.preheader, %for.body17
  %left.0144 = phi i64 [ %dec, %for.body17 ], [ %9, %for.body17.preheader ]
  %slot.1143 = phi i64 [ %inc, %for.body17 ], [ %slot.0147, %for.body17.preheader ]
  %dec = add nsw i64 %left.0144, -1
  %inc = add nsw i64 %slot.1143, 1
  %arrayidx18 = getelementptr inbounds i32, ptr %vla, i64 %inc
  %arrayidx19 = getelementptr inbounds ptr, ptr %add.ptr3, i64 %inc
  store ptr %arrayidx18, ptr %arrayidx19, align 8
  %tobool15.not = icmp eq i64 %dec, 0
  br i1 %tobool15.not, label %for.inc, label %for.body17, !llvm.loop !14

for.inc:                                          ; preds = %for.body17, %if.end, %hidden_sizes.exit
  %slot.1.lcssa = phi i64 [ %slot.0147, %hidden_sizes.exit ], [ %slot.0147, %if.end ], [ %inc, %for.body17 ]
  %inc20 = add nsw i64 %slot.1.lcssa, 1
  %inc21 = add nuw nsw i64 %number.0146, 1
  %exitcond.not = icmp eq i64 %inc21, %sub
  br i1 %exitcond.not, label %land.end28, label %for.body, !llvm.loop !15

cleanup22:                                        ; preds = %cond.end
  br i1 %tobool, label %land.end28, label %if.end65

land.end28:                                       ; preds = %for.inc, %cleanup22
  %call27 = call fastcc zeroext i1 @run(ptr noundef nonnull %table, ptr noundef %buffers)
  %10 = and i1 %call27, %cmp145
  br i1 %10, label %for.body38.preheader, label %for.cond.cleanup37

for.body38.preheader:                             ; preds = %land.end28
  %.pre = load i8, ptr %hides_sizes, align 4, !range !3
  br label %for.body38

for.cond.cleanup37:                               ; preds = %for.inc57, %land.end28
  %is_ok.2.lcssa = phi i1 [ %call27, %land.end28 ], [ %is_ok.3, %for.inc57 ]
  br i1 %is_ok.2.lcssa, label %cleanup66, label %if.end65

for.body38:                                       ; preds = %for.body38.preheader, %for.inc57
  %11 = phi i8 [ %34, %for.inc57 ], [ %.pre, %for.body38.preheader ]
  %number31.0151 = phi i64 [ %inc59, %for.inc57 ], [ 0, %for.body38.preheader ]
  %slot30.0150 = phi i64 [ %inc58, %for.inc57 ], [ 0, %for.body38.preheader ]
  %loadedv.i119 = trunc nuw i8 %11 to i1
  br i1 %loadedv.i119, label %hidden_sizes.exit123, label %for.inc57

hidden_sizes.exit123:                             ; preds = %for.body38
  %arrayidx39 = getelementptr inbounds %struct.Leaf, ptr %add.ptr, i64 %slot30.0150
  %dynamic_axes.i122 = getelementptr inbounds nuw i8, ptr %arrayidx39, i64 48
  %12 = load i64, ptr %dynamic_axes.i122, align 8
  %tobool41.not = icmp eq i64 %12, 0
  br i1 %tobool41.not, label %for.inc57, label %if.end43

if.end43:                                         ; preds = %hidden_sizes.exit123
  %call44 = call ptr @PyTuple_GetItem(ptr noundef %call, i64 noundef %number31.0151) #12
  %13 = load i64, ptr %dynamic_axes.i122, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %dims.i) #12
  %nd.i.i = getelementptr inbounds nuw i8, ptr %call44, i64 24
  %14 = load i32, ptr %nd.i.i, align 8
  %cmp51.i = icmp sgt i32 %14, 0
  br i1 %cmp51.i, label %for.body.lr.ph.i, label %for.cond.cleanup.i

for.body.lr.ph.i:                                 ; preds = %if.end43
  %15 = getelementptr i32, ptr %vla, i64 %slot30.0150
  %arrayidx47 = getelementptr i8, ptr %15, i64 4
  %dimensions.i.i = getelementptr inbounds nuw i8, ptr %call44, i64 32
  %16 = load ptr, ptr %dimensions.i.i, align 8
  %wide.trip.count.i = zext nneg i32 %14 to i64
  br label %for.body.i

for.cond.cleanup.i:                               ; preds = %cond.end.i, %if.end43
  %descr.i.i = getelementptr inbounds nuw i8, ptr %call44, i64 56
  %17 = load ptr, ptr %descr.i.i, align 8
  call void @Py_IncRef(ptr noundef %17) #12
  %18 = load ptr, ptr @PyArray_API, align 8
  %arrayidx15.i = getelementptr inbounds nuw i8, ptr %18, i64 752
  %19 = load ptr, ptr %arrayidx15.i, align 8
  %arrayidx16.i = getelementptr inbounds nuw i8, ptr %18, i64 16
  %20 = load ptr, ptr %arrayidx16.i, align 8
  %21 = load ptr, ptr %descr.i.i, align 8
  %22 = load i32, ptr %nd.i.i, align 8
  %strides.i.i = getelementptr inbounds nuw i8, ptr %call44, i64 40
  %23 = load ptr, ptr %strides.i.i, align 8
  %data.i.i124 = getelementptr inbounds nuw i8, ptr %call44, i64 16
  %24 = load ptr, ptr %data.i.i124, align 8
  %call21.i = call ptr %19(ptr noundef %20, ptr noundef %21, i32 noundef %22, ptr noundef nonnull %dims.i, ptr noundef %23, ptr noundef %24, i32 noundef 1024, ptr noundef null) #12
  %tobool22.not.i = icmp eq ptr %call21.i, null
  br i1 %tobool22.not.i, label %live_part.exit.thread, label %if.end.i

for.body.i:                                       ; preds = %cond.end.i, %for.body.lr.ph.i
  %indvars.iv.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %indvars.iv.next.i, %cond.end.i ]
  %sizes.addr.053.i = phi ptr [ %arrayidx47, %for.body.lr.ph.i ], [ %sizes.addr.1.i, %cond.end.i ]
  %arrayidx.i.i = getelementptr inbounds nuw i64, ptr %16, i64 %indvars.iv.i
  %25 = load i64, ptr %arrayidx.i.i, align 8
  %26 = shl nuw i64 1, %indvars.iv.i
  %27 = and i64 %26, %13
  %tobool.not.i = icmp eq i64 %27, 0
  br i1 %tobool.not.i, label %cond.end.i, label %cond.true.i125

cond.true.i125:                                   ; preds = %for.body.i
  %incdec.ptr.i = getelementptr inbounds nuw i8, ptr %sizes.addr.053.i, i64 4
  %28 = load i32, ptr %sizes.addr.053.i, align 4
  %conv.i = sext i32 %28 to i64
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.true.i125, %for.body.i
  %sizes.addr.1.i = phi ptr [ %incdec.ptr.i, %cond.true.i125 ], [ %sizes.addr.053.i, %for.body.i ]
  %cond.i126 = phi i64 [ %conv.i, %cond.true.i125 ], [ %25, %for.body.i ]
  %cmp2.i = icmp slt i64 %cond.i126, 0
  %cond11.i = call i64 @llvm.smin.i64(i64 %cond.i126, i64 %25)
  %cond13.i = select i1 %cmp2.i, i64 0, i64 %cond11.i
  %arrayidx.i = getelementptr inbounds nuw i64, ptr %dims.i, i64 %indvars.iv.i
  store i64 %cond13.i, ptr %arrayidx.i, align 8
  %indvars.iv.next.i = add nuw nsw i64 %indvars.iv.i, 1
  %exitcond.not.i = icmp eq i64 %indvars.iv.next.i, %wide.trip.count.i
  br i1 %exitcond.not.i, label %for.cond.cleanup.i, label %for.body.i, !llvm.loop !16

if.end.i:                                         ; preds = %for.cond.cleanup.i
  call void @Py_IncRef(ptr noundef nonnull %call44) #12
  %29 = load ptr, ptr @PyArray_API, align 8
  %arrayidx23.i = getelementptr inbounds nuw i8, ptr %29, i64 2256
  %30 = load ptr, ptr %arrayidx23.i, align 8
  %call24.i = call i32 %30(ptr noundef nonnull %call21.i, ptr noundef nonnull %call44) #12
  %cmp25.i = icmp eq i32 %call24.i, 0
  br i1 %cmp25.i, label %if.then51, label %if.end28.i

if.end28.i:                                       ; preds = %if.end.i
  call void @Py_DecRef(ptr noundef nonnull %call21.i) #12
  br label %live_part.exit.thread

live_part.exit.thread:                            ; preds = %for.cond.cleanup.i, %if.end28.i
  call void @llvm.lifetime.end.p0(ptr nonnull %dims.i) #12
  br label %if.end53

if.then51:                                        ; preds = %if.end.i
  call void @llvm.lifetime.end.p0(ptr nonnull %dims.i) #12
  %call52 = call i32 @PyTuple_SetItem(ptr noundef %call, i64 noundef %number31.0151, ptr noundef nonnull %call21.i) #12
  br label %if.end53

if.end53:                                         ; preds = %live_part.exit.thread, %if.then51
  %storedv50140 = phi i1 [ false, %live_part.exit.thread ], [ true, %if.then51 ]
  %31 = load i8, ptr %hides_sizes, align 4, !range !3, !noundef !4
  %loadedv.i128 = trunc nuw i8 %31 to i1
  br i1 %loadedv.i128, label %cond.true.i131, label %hidden_sizes.exit133

cond.true.i131:                                   ; preds = %if.end53
  %32 = load i64, ptr %dynamic_axes.i122, align 8
  %33 = call range(i64 0, 65) i64 @llvm.ctpop.i64(i64 %32)
  br label %hidden_sizes.exit133

hidden_sizes.exit133:                             ; preds = %if.end53, %cond.true.i131
  %cond.i130 = phi i64 [ %33, %cond.true.i131 ], [ 0, %if.end53 ]
  %add56 = add nsw i64 %cond.i130, %slot30.0150
  br label %for.inc57

for.inc57:                                        ; preds = %for.body38, %hidden_sizes.exit123, %hidden_sizes.exit133
  %34 = phi i8 [ %31, %hidden_sizes.exit133 ], [ 1, %hidden_sizes.exit123 ], [ 0, %for.body38 ]
  %slot30.1 = phi i64 [ %add56, %hidden_sizes.exit133 ], [ %slot30.0150, %hidden_sizes.exit123 ], [ %slot30.0150, %for.body38 ]
  %is_ok.3 = phi i1 [ %storedv50140, %hidden_sizes.exit133 ], [ true, %hidden_sizes.exit123 ], [ true, %for.body38 ]
  %inc58 = add nsw i64 %slot30.1, 1
  %inc59 = add nuw nsw i64 %number31.0151, 1
  %cmp35 = icmp slt i64 %inc59, %sub
  %35 = select i1 %is_ok.3, i1 %cmp35, i1 false
  br i1 %35, label %for.body38, label %for.cond.cleanup37, !llvm.loop !17

if.end65:                                         ; preds = %for.body, %cleanup22, %for.cond.cleanup37
  call void @Py_DecRef(ptr noundef %call) #12
  br label %cleanup66

cleanup66:                                        ; preds = %for.cond.cleanup37, %if.end65
  %retval.0 = phi ptr [ null, %if.end65 ], [ %call, %for.cond.cleanup37 ]
  ret ptr %retval.0
}

declare ptr @PyErr_Occurred() local_unnamed_addr #1

declare i32 @PyList_Append(ptr noundef, ptr noundef) local_unnamed_addr #1

declare i64 @PyTuple_Size(ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #4

declare i32 @PyObject_RichCompareBool(ptr noundef, ptr noundef, i32 noundef) local_unnamed_addr #1

declare ptr @PyErr_Format(ptr noundef, ptr noundef, ...) local_unnamed_addr #1

declare i64 @PyList_Size(ptr noundef) local_unnamed_addr #1

declare ptr @PyList_GetItem(ptr noundef, i64 noundef) local_unnamed_addr #1

declare i32 @PyList_SetSlice(ptr noundef, i64 noundef, i64 noundef, ptr noundef) local_unnamed_addr #1

; Function Attrs: nofree nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define internal fastcc void @copy_live(ptr noundef readonly captures(none) %array, ptr noundef readonly captures(none) %bounds, i32 noundef %axis, ptr noundef readonly captures(none) %source, ptr noundef writeonly captures(none) %target, i64 noundef %bytes) unnamed_addr #5 {
entry:
  %idxprom = sext i32 %axis to i64
  %arrayidx = getelementptr inbounds i64, ptr %bounds, i64 %idxprom
  %0 = load i64, ptr %arrayidx, align 8
  %div = sdiv i64 %bytes, %0
  %dimensions.i = getelementptr inbounds nuw i8, ptr %array, i64 32
  %1 = load ptr, ptr %dimensions.i, align 8
  %arrayidx.i = getelementptr inbounds i64, ptr %1, i64 %idxprom
  %2 = load i64, ptr %arrayidx.i, align 8
  %strides.i = getelementptr inbounds nuw i8, ptr %array, i64 40
  %3 = load ptr, ptr %strides.i, align 8
  %arrayidx.i74 = getelementptr inbounds i64, ptr %3, i64 %idxprom
  %4 = load i64, ptr %arrayidx.i74, align 8
  %add = add nsw i32 %axis, 1
  %nd.i = getelementptr inbounds nuw i8, ptr %array, i64 24
  %5 = load i32, ptr %nd.i, align 8
  %cmp81 = icmp slt i32 %add, %5
  br i1 %cmp81, label %for.body.preheader, label %for.cond.cleanup

for.body.preheader:                               ; preds = %entry
  %6 = add nsw i64 %idxprom, 1
  br label %for.body

for.cond.cleanup:                                 ; preds = %land.end, %entry
  %is_dense.0.lcssa = phi i1 [ true, %entry ], [ %tobool, %land.end ]
  %cmp17 = icmp eq i64 %4, %div
  %or.cond = select i1 %is_dense.0.lcssa, i1 %cmp17, i1 false
  br i1 %or.cond, label %if.then, label %for.cond19.preheader

for.cond19.preheader:                             ; preds = %for.cond.cleanup
  %cmp2085 = icmp sgt i64 %2, 0
  br i1 %cmp2085, label %for.body23, label %cleanup

for.body:                                         ; preds = %for.body.preheader, %land.end
  %indvars.iv = phi i64 [ %6, %for.body.preheader ], [ %indvars.iv.next, %land.end ]
  %is_dense.083 = phi i1 [ true, %for.body.preheader ], [ %tobool, %land.end ]
  %expected.082 = phi i64 [ %div, %for.body.preheader ], [ %div5, %land.end ]
  %arrayidx4 = getelementptr inbounds i64, ptr %bounds, i64 %indvars.iv
  %7 = load i64, ptr %arrayidx4, align 8
  %div5 = sdiv i64 %expected.082, %7
  %arrayidx.i77 = getelementptr inbounds i64, ptr %1, i64 %indvars.iv
  %8 = load i64, ptr %arrayidx.i77, align 8
  %cmp9 = icmp eq i64 %8, %7
  br i1 %cmp9, label %land.rhs, label %land.end

land.rhs:                                         ; preds = %for.body
  %cmp12 = icmp eq i64 %7, 1
  br i1 %cmp12, label %land.end, label %lor.rhs

lor.rhs:                                          ; preds = %land.rhs
  %arrayidx.i80 = getelementptr inbounds i64, ptr %3, i64 %indvars.iv
  %9 = load i64, ptr %arrayidx.i80, align 8
  %cmp14 = icmp eq i64 %9, %div5
  br label %land.end

land.end:                                         ; preds = %land.rhs, %lor.rhs, %for.body
  %land.ext = phi i1 [ false, %for.body ], [ true, %land.rhs ], [ %cmp14, %lor.rhs ]
  %tobool = select i1 %is_dense.083, i1 %land.ext, i1 false
  %indvars.iv.next = add nsw i64 %indvars.iv, 1
  %lftr.wideiv = trunc i64 %indvars.iv.next to i32
  %exitcond.not = icmp eq i32 %5, %lftr.wideiv
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !18

if.then:                                          ; preds = %for.cond.cleanup
  %mul = mul nsw i64 %2, %div
  tail call void @llvm.memcpy.p0.p0.i64(ptr align 1 %target, ptr align 1 %source, i64 %mul, i1 false)
  br label %cleanup

for.body23:                                       ; preds = %for.cond19.preheader, %for.inc28
  %index.088 = phi i64 [ %inc29, %for.inc28 ], [ 0, %for.cond19.preheader ]
  %source.addr.087 = phi ptr [ %add.ptr, %for.inc28 ], [ %source, %for.cond19.preheader ]
  %target.addr.086 = phi ptr [ %add.ptr30, %for.inc28 ], [ %target, %for.cond19.preheader ]
  br i1 %is_dense.0.lcssa, label %if.then25, label %if.else

if.then25:                                        ; preds = %for.body23
  tail call void @llvm.memcpy.p0.p0.i64(ptr align 1 %target.addr.086, ptr align 1 %source.addr.087, i64 %div, i1 false)
  br label %for.inc28

if.else:                                          ; preds = %for.body23
  tail call fastcc void @copy_live(ptr noundef %array, ptr noundef %bounds, i32 noundef %add, ptr noundef %source.addr.087, ptr noundef %target.addr.086, i64 noundef %div)
  br label %for.inc28

for.inc28:                                        ; preds = %if.then25, %if.else
  %inc29 = add nuw nsw i64 %index.088, 1
  %add.ptr = getelementptr inbounds i8, ptr %source.addr.087, i64 %4
  %add.ptr30 = getelementptr inbounds i8, ptr %target.addr.086, i64 %div
  %exitcond89.not = icmp eq i64 %inc29, %2
  br i1 %exitcond89.not, label %cleanup, label %for.body23, !llvm.loop !19

cleanup:                                          ; preds = %for.inc28, %for.cond19.preheader, %if.then
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #6

; Function Attrs: nounwind uwtable
define internal fastcc ptr @new_array(ptr noundef readonly captures(none) %leaf) unnamed_addr #0 {
entry:
  %0 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_blocks, i64 136), align 8
  %bytes = getelementptr inbounds nuw i8, ptr %leaf, i64 24
  %1 = load i64, ptr %bytes, align 8
  %call = tail call ptr %0(ptr noundef null, i64 noundef %1) #12
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %if.then, label %if.end

if.then:                                          ; preds = %entry
  %2 = load ptr, ptr @ResourceExhausted, align 8
  %3 = load i64, ptr %bytes, align 8
  %call2 = tail call ptr (ptr, ptr, ...) @PyErr_Format(ptr noundef %2, ptr noundef nonnull @.str.3, i64 noundef %3) #12
  br label %cleanup10

if.end:                                           ; preds = %entry
  %4 = load ptr, ptr %leaf, align 8
  tail call void @Py_IncRef(ptr noundef %4) #12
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
  %call5 = tail call ptr %6(ptr noundef %7, ptr noundef %8, i32 noundef %conv, ptr noundef %10, ptr noundef null, ptr noundef nonnull %call, i32 noundef 1281, ptr noundef null) #12
  %tobool6.not = icmp eq ptr %call5, null
  br i1 %tobool6.not, label %if.then7, label %if.end9

if.then7:                                         ; preds = %if.end
  %11 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_blocks, i64 160), align 8
  %12 = load i64, ptr %bytes, align 8
  tail call void %11(ptr noundef null, ptr noundef nonnull %call, i64 noundef %12) #12
  br label %cleanup10

if.end9:                                          ; preds = %if.end
  %flags1.i = getelementptr inbounds nuw i8, ptr %call5, i64 64
  %13 = load i32, ptr %flags1.i, align 8
  %or.i = or i32 %13, 4
  store i32 %or.i, ptr %flags1.i, align 8
  %14 = load ptr, ptr @block_handler, align 8
  %mem_handler = getelementptr inbounds nuw i8, ptr %call5, i64 88
  store ptr %14, ptr %mem_handler, align 8
  tail call void @Py_IncRef(ptr noundef %14) #12
  br label %cleanup10

cleanup10:                                        ; preds = %if.then7, %if.end9, %if.then
  %retval.1 = phi ptr [ %call2, %if.then ], [ %call5, %if.end9 ], [ null, %if.then7 ]
  ret ptr %retval.1
}

declare i32 @PyTuple_SetItem(ptr noundef, i64 noundef, ptr noundef) local_unnamed_addr #1

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.ctpop.i64(i64) #4

; Function Attrs: nofree nounwind uwtable
define internal fastcc void @find_overlaps(ptr noundef readonly captures(none) %table, ptr noundef nonnull readonly captures(none) %buffers, ptr noundef nonnull writeonly captures(none) %overlaps) unnamed_addr #7 {
entry:
  %argument_count = getelementptr inbounds nuw i8, ptr %table, i64 16
  %0 = load i64, ptr %argument_count, align 8
  %vla = alloca %struct.Span, i64 %0, align 16
  %cmp58 = icmp sgt i64 %0, 0
  br i1 %cmp58, label %for.body.lr.ph, label %for.cond.cleanup.thread

for.cond.cleanup.thread:                          ; preds = %entry
  call void @qsort(ptr noundef nonnull %vla, i64 noundef 0, i64 noundef 24, ptr noundef nonnull @by_start) #12
  br label %for.cond.cleanup12

for.body.lr.ph:                                   ; preds = %entry
  %leaves = getelementptr inbounds nuw i8, ptr %table, i64 8
  br label %for.body

for.cond.cleanup:                                 ; preds = %if.end
  call void @qsort(ptr noundef nonnull %vla, i64 noundef %count.1, i64 noundef 24, ptr noundef nonnull @by_start) #12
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
  br i1 %cmp, label %for.body, label %for.cond.cleanup, !llvm.loop !20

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
  br i1 %exitcond.not, label %for.cond.cleanup12, label %for.body13, !llvm.loop !21
}

; Function Attrs: nofree
declare void @qsort(ptr noundef, i64 noundef, i64 noundef, ptr noundef captures(none)) local_unnamed_addr #8

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable
define internal range(i32 -1, 2) i32 @by_start(ptr noundef readonly captures(none) %first, ptr noundef readonly captures(none) %second) #9 {
entry:
  %0 = load i64, ptr %first, align 8
  %1 = load i64, ptr %second, align 8
  %sub = tail call i32 @llvm.ucmp.i32.i64(i64 %0, i64 %1)
  ret i32 %sub
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #10

declare ptr @PyEval_SaveThread() local_unnamed_addr #1

declare void @PyEval_RestoreThread(ptr noundef) local_unnamed_addr #1

declare void @PyErr_Restore(ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #1

declare ptr @PyObject_Type(ptr noundef) local_unnamed_addr #1

declare ptr @PyException_GetTraceback(ptr noundef) local_unnamed_addr #1

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #11

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #12

declare ptr @PyImport_ImportModule(ptr noundef) local_unnamed_addr #1

declare i32 @PyErr_ExceptionMatches(ptr noundef) local_unnamed_addr #1

declare void @PyErr_Clear() local_unnamed_addr #1

declare ptr @PyObject_GetAttrString(ptr noundef, ptr noundef) local_unnamed_addr #1

declare void @PyErr_SetString(ptr noundef, ptr noundef) local_unnamed_addr #1

declare ptr @PyCapsule_GetPointer(ptr noundef, ptr noundef) local_unnamed_addr #1

declare void @_Py_Dealloc(ptr noundef) local_unnamed_addr #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #13

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare range(i32 -1, 2) i32 @llvm.ucmp.i32.i64(i64, i64) #13

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #2 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #3 = { mustprogress nocallback nofree nosync nounwind willreturn }
attributes #4 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #5 = { nofree nosync nounwind memory(read, argmem: readwrite, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #7 = { nofree nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { nofree "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #9 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: read) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #10 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #11 = { nounwind memory(argmem: write) }
attributes #12 = { nounwind }
attributes #13 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i8 0, i8 2}
!4 = !{}
!5 = distinct !{!5, !6, !7}
!6 = !{!"llvm.loop.mustprogress"}
!7 = !{!"llvm.loop.unroll.disable"}
!8 = distinct !{!8, !6, !7}
!9 = distinct !{!9, !6, !7}
!10 = distinct !{!10, !6, !7}
!11 = distinct !{!11, !6, !7}
!12 = distinct !{!12, !6, !7}
!13 = distinct !{!13, !6, !7}
!14 = distinct !{!14, !6, !7}
!15 = distinct !{!15, !6, !7}
!16 = distinct !{!16, !6, !7}
!17 = distinct !{!17, !6, !7}
!18 = distinct !{!18, !6, !7}
!19 = distinct !{!19, !6, !7}
!20 = distinct !{!20, !6, !7}
!21 = distinct !{!21, !6, !7}
