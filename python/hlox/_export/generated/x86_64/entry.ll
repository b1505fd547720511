; Made by `make native` from entry.c. Do not edit. 19f1a90a659eb6b5
; ModuleID = 'python/hlox/_export/entry.c'
source_filename = "python/hlox/_export/entry.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.Library = type { i64, i64, i64, ptr, i64, ptr, ptr, i64 }
%struct.hlox_context = type { ptr, ptr, i64, i64 }
%struct.Requirement = type { i64, i64, i64, i64 }
%struct.Alias = type { i64, i64 }

@hlox_default_threads = local_unnamed_addr global i32 1, align 4
@hlox_library = external local_unnamed_addr constant %struct.Library, align 8
@hlox_mapped_weights = local_unnamed_addr global ptr null, align 8
@chosen_threads = internal unnamed_addr global i32 1, align 4
@cpu_is_enough.is_known_enough = internal unnamed_addr global i8 0, align 1

; Function Attrs: nounwind uwtable
define i32 @hlox_run(ptr noundef readonly captures(none) %entry1, ptr noundef %buffers, ptr noundef %workspace) local_unnamed_addr #0 {
entry:
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %tmp.i3.i.i = alloca i32, align 4
  %tmp2.i.i.i = alloca i32, align 4
  %tmp.i.i.i = alloca i32, align 4
  %context = alloca %struct.hlox_context, align 8
  %atomic-load.i = load atomic i8, ptr @cpu_is_enough.is_known_enough seq_cst, align 1
  %loadedv.i = trunc nuw i8 %atomic-load.i to i1
  br i1 %loadedv.i, label %if.end, label %for.cond.preheader.i

for.cond.preheader.i:                             ; preds = %entry
  %0 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 16), align 8
  %cmp6.i = icmp sgt i64 %0, 0
  br i1 %cmp6.i, label %for.body.lr.ph.i, label %for.end.i

for.body.lr.ph.i:                                 ; preds = %for.cond.preheader.i
  %1 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 24), align 8
  br label %for.body.i

for.cond.i:                                       ; preds = %for.body.i
  %inc.i = add nuw nsw i64 %n.07.i, 1
  %exitcond.not.i = icmp eq i64 %inc.i, %0
  br i1 %exitcond.not.i, label %for.end.i, label %for.body.i, !llvm.loop !3

for.body.i:                                       ; preds = %for.cond.i, %for.body.lr.ph.i
  %n.07.i = phi i64 [ 0, %for.body.lr.ph.i ], [ %inc.i, %for.cond.i ]
  %arrayidx.i = getelementptr inbounds nuw %struct.Requirement, ptr %1, i64 %n.07.i
  %call.i = tail call zeroext i1 @hlox_cpu_has(ptr noundef %arrayidx.i) #10
  br i1 %call.i, label %for.cond.i, label %return

for.end.i:                                        ; preds = %for.cond.i, %for.cond.preheader.i
  store atomic i8 1, ptr @cpu_is_enough.is_known_enough seq_cst, align 1
  br label %if.end

if.end:                                           ; preds = %entry, %for.end.i
  %2 = load ptr, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 48), align 8
  %tobool = icmp eq ptr %2, null
  %3 = load ptr, ptr @hlox_mapped_weights, align 8
  %tobool2 = icmp ne ptr %3, null
  %or.cond = select i1 %tobool, i1 true, i1 %tobool2
  br i1 %or.cond, label %if.end4, label %return

if.end4:                                          ; preds = %if.end
  %sizes.i = getelementptr inbounds nuw i8, ptr %entry1, i64 40
  %4 = load ptr, ptr %sizes.i, align 8
  %size_count.i = getelementptr inbounds nuw i8, ptr %entry1, i64 32
  %5 = load i64, ptr %size_count.i, align 8
  %add.ptr.idx.i = shl nsw i64 %5, 4
  %add.ptr.i = getelementptr inbounds i8, ptr %4, i64 %add.ptr.idx.i
  %cmp10.i = icmp slt i64 %5, 1
  br i1 %cmp10.i, label %if.end7, label %for.body.i66

for.cond.i68:                                     ; preds = %for.body.i66
  %incdec.ptr.i = getelementptr inbounds nuw i8, ptr %size.011.i, i64 16
  %cmp.not.i = icmp ult ptr %incdec.ptr.i, %add.ptr.i
  br i1 %cmp.not.i, label %for.body.i66, label %if.end7, !llvm.loop !6

for.body.i66:                                     ; preds = %if.end4, %for.cond.i68
  %size.011.i = phi ptr [ %incdec.ptr.i, %for.cond.i68 ], [ %4, %if.end4 ]
  %6 = load i64, ptr %size.011.i, align 8
  %arrayidx.i67 = getelementptr inbounds ptr, ptr %buffers, i64 %6
  %7 = load ptr, ptr %arrayidx.i67, align 8
  %8 = load i32, ptr %7, align 4
  %conv.i = zext i32 %8 to i64
  %bound.i = getelementptr inbounds nuw i8, ptr %size.011.i, i64 8
  %9 = load i64, ptr %bound.i, align 8
  %cmp3.not.i = icmp slt i64 %9, %conv.i
  br i1 %cmp3.not.i, label %return, label %for.cond.i68

if.end7:                                          ; preds = %for.cond.i68, %if.end4
  %argument_count.i = getelementptr inbounds nuw i8, ptr %entry1, i64 16
  %alias_count.i = getelementptr inbounds nuw i8, ptr %entry1, i64 48
  %10 = load i64, ptr %alias_count.i, align 8
  %tobool.not25.i = icmp eq i64 %10, 0
  br i1 %tobool.not25.i, label %set_aside.exit, label %land.rhs.lr.ph.i

land.rhs.lr.ph.i:                                 ; preds = %if.end7
  %11 = load i64, ptr %argument_count.i, align 8
  %cmp.i140 = icmp sgt i64 %11, 0
  br i1 %cmp.i140, label %for.body.i69.lr.ph, label %set_aside.exit

for.body.i69.lr.ph:                               ; preds = %land.rhs.lr.ph.i
  %aliases.i.i = getelementptr inbounds nuw i8, ptr %entry1, i64 56
  %argument_bytes.i.i = getelementptr inbounds nuw i8, ptr %entry1, i64 24
  %12 = load ptr, ptr %argument_bytes.i.i, align 8
  %13 = load ptr, ptr %aliases.i.i, align 8
  %add.ptr.idx.i.i = shl nsw i64 %10, 4
  %add.ptr.i.i = getelementptr inbounds i8, ptr %13, i64 %add.ptr.idx.i.i
  %cmp.not43.i.i = icmp sgt i64 %10, 0
  br label %for.body.i69

for.body.i69:                                     ; preds = %for.body.i69.lr.ph, %for.inc.i
  %total.026.i142 = phi i64 [ 0, %for.body.i69.lr.ph ], [ %total.1.i, %for.inc.i ]
  %slot.027.i141 = phi i64 [ 0, %for.body.i69.lr.ph ], [ %inc.i70, %for.inc.i ]
  %arrayidx.i.i = getelementptr inbounds nuw ptr, ptr %buffers, i64 %slot.027.i141
  %14 = load ptr, ptr %arrayidx.i.i, align 8
  %15 = ptrtoint ptr %14 to i64
  %arrayidx2.i.i = getelementptr inbounds nuw i64, ptr %12, i64 %slot.027.i141
  %16 = load i64, ptr %arrayidx2.i.i, align 8
  %add.i.i = add i64 %16, %15
  br i1 %cmp.not43.i.i, label %for.body.lr.ph.i.i, label %for.inc.i

for.body.lr.ph.i.i:                               ; preds = %for.body.i69
  %cmp11.i.i = icmp ugt i64 %add.i.i, %15
  br label %for.body.i.i

for.body.i.i:                                     ; preds = %if.end.i.i, %for.body.lr.ph.i.i
  %alias.044.i.i = phi ptr [ %13, %for.body.lr.ph.i.i ], [ %incdec.ptr.i.i, %if.end.i.i ]
  %17 = load i64, ptr %alias.044.i.i, align 8
  %arrayidx5.i.i = getelementptr inbounds ptr, ptr %buffers, i64 %17
  %18 = load ptr, ptr %arrayidx5.i.i, align 8
  %19 = ptrtoint ptr %18 to i64
  %argument.i.i = getelementptr inbounds nuw i8, ptr %alias.044.i.i, i64 8
  %20 = load i64, ptr %argument.i.i, align 8
  %arrayidx7.i.i = getelementptr inbounds i64, ptr %12, i64 %20
  %21 = load i64, ptr %arrayidx7.i.i, align 8
  %add8.i.i = add i64 %21, %19
  %cmp9.i.i = icmp ugt i64 %add8.i.i, %15
  %cmp10.i.i = icmp ugt i64 %add.i.i, %19
  %22 = and i1 %cmp11.i.i, %cmp10.i.i
  %or.cond.i.i = select i1 %cmp9.i.i, i1 %22, i1 false
  br i1 %or.cond.i.i, label %land.lhs.true12.i.i, label %if.end.i.i

land.lhs.true12.i.i:                              ; preds = %for.body.i.i
  %cmp14.i.i = icmp eq i64 %20, %slot.027.i141
  %cmp16.i.i = icmp eq ptr %14, %18
  %or.cond42.i.i = select i1 %cmp14.i.i, i1 %cmp16.i.i, i1 false
  br i1 %or.cond42.i.i, label %if.end.i.i, label %if.end.i

if.end.i.i:                                       ; preds = %land.lhs.true12.i.i, %for.body.i.i
  %incdec.ptr.i.i = getelementptr inbounds nuw i8, ptr %alias.044.i.i, i64 16
  %cmp.not.i.i = icmp ult ptr %incdec.ptr.i.i, %add.ptr.i.i
  br i1 %cmp.not.i.i, label %for.body.i.i, label %for.inc.i, !llvm.loop !7

if.end.i:                                         ; preds = %land.lhs.true12.i.i
  %over_boundary.i = add i64 %16, 63
  %aligned_result.i = and i64 %over_boundary.i, -64
  %add.i = add i64 %aligned_result.i, %total.026.i142
  br label %for.inc.i

for.inc.i:                                        ; preds = %if.end.i.i, %if.end.i, %for.body.i69
  %total.1.i = phi i64 [ %add.i, %if.end.i ], [ %total.026.i142, %for.body.i69 ], [ %total.026.i142, %if.end.i.i ]
  %inc.i70 = add nuw nsw i64 %slot.027.i141, 1
  %exitcond.not = icmp eq i64 %inc.i70, %11
  br i1 %exitcond.not, label %set_aside.exit, label %for.body.i69, !llvm.loop !8

set_aside.exit:                                   ; preds = %for.inc.i, %land.rhs.lr.ph.i, %if.end7
  %total.0.lcssa.i = phi i64 [ 0, %if.end7 ], [ 0, %land.rhs.lr.ph.i ], [ %total.1.i, %for.inc.i ]
  %tobool9.not = icmp eq ptr %workspace, null
  br i1 %tobool9.not, label %cond.false, label %cond.end

cond.false:                                       ; preds = %set_aside.exit
  %workspace_bytes = getelementptr inbounds nuw i8, ptr %entry1, i64 8
  %23 = load i64, ptr %workspace_bytes, align 8
  br label %cond.end

cond.end:                                         ; preds = %set_aside.exit, %cond.false
  %cond = phi i64 [ %23, %cond.false ], [ 0, %set_aside.exit ]
  %add = add i64 %cond, %total.0.lcssa.i
  %tobool10.not.not = icmp eq i64 %add, 0
  br i1 %tobool10.not.not, label %if.end21, label %cond.end15

cond.end15:                                       ; preds = %cond.end
  %add12 = add i64 %add, 64
  %call13 = tail call noalias ptr @malloc(i64 noundef %add12) #12
  %tobool19.not = icmp eq ptr %call13, null
  br i1 %tobool19.not, label %return, label %if.end21

if.end21:                                         ; preds = %cond.end, %cond.end15
  %cond16137 = phi ptr [ %call13, %cond.end15 ], [ null, %cond.end ]
  %over_boundary = getelementptr inbounds nuw i8, ptr %cond16137, i64 63
  %aligned_result = tail call align 64 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary, i64 -64)
  %tobool22.not = icmp eq i64 %total.0.lcssa.i, 0
  %brmerge = or i1 %tobool.not25.i, %tobool22.not
  br i1 %brmerge, label %if.end25, label %land.rhs.lr.ph.i74

land.rhs.lr.ph.i74:                               ; preds = %if.end21
  %argument_bytes.i.i75 = getelementptr inbounds nuw i8, ptr %entry1, i64 24
  %aliases.i.i76 = getelementptr inbounds nuw i8, ptr %entry1, i64 56
  %tobool2.not.i = icmp eq ptr %aligned_result, null
  br label %land.rhs.i77

land.rhs.i77:                                     ; preds = %for.inc.i90, %land.rhs.lr.ph.i74
  %.pre3031.i78 = phi i64 [ %10, %land.rhs.lr.ph.i74 ], [ %.pre3032.i, %for.inc.i90 ]
  %24 = phi i64 [ %10, %land.rhs.lr.ph.i74 ], [ %38, %for.inc.i90 ]
  %slot.027.i79 = phi i64 [ 0, %land.rhs.lr.ph.i74 ], [ %inc.i92, %for.inc.i90 ]
  %total.026.i80 = phi i64 [ 0, %land.rhs.lr.ph.i74 ], [ %total.1.i91, %for.inc.i90 ]
  %25 = load i64, ptr %argument_count.i, align 8
  %cmp.i81 = icmp slt i64 %slot.027.i79, %25
  br i1 %cmp.i81, label %for.body.i83, label %if.end25

for.body.i83:                                     ; preds = %land.rhs.i77
  %arrayidx.i.i84 = getelementptr inbounds nuw ptr, ptr %buffers, i64 %slot.027.i79
  %26 = load ptr, ptr %arrayidx.i.i84, align 8
  %27 = ptrtoint ptr %26 to i64
  %28 = load ptr, ptr %argument_bytes.i.i75, align 8
  %arrayidx2.i.i85 = getelementptr inbounds nuw i64, ptr %28, i64 %slot.027.i79
  %29 = load i64, ptr %arrayidx2.i.i85, align 8
  %add.i.i86 = add i64 %29, %27
  %30 = load ptr, ptr %aliases.i.i76, align 8
  %add.ptr.idx.i.i87 = shl nsw i64 %24, 4
  %add.ptr.i.i88 = getelementptr inbounds i8, ptr %30, i64 %add.ptr.idx.i.i87
  %cmp.not43.i.i89 = icmp sgt i64 %24, 0
  br i1 %cmp.not43.i.i89, label %for.body.lr.ph.i.i94, label %for.inc.i90

for.body.lr.ph.i.i94:                             ; preds = %for.body.i83
  %cmp11.i.i95 = icmp ugt i64 %add.i.i86, %27
  br label %for.body.i.i96

for.body.i.i96:                                   ; preds = %if.end.i.i105, %for.body.lr.ph.i.i94
  %alias.044.i.i97 = phi ptr [ %30, %for.body.lr.ph.i.i94 ], [ %incdec.ptr.i.i106, %if.end.i.i105 ]
  %31 = load i64, ptr %alias.044.i.i97, align 8
  %arrayidx5.i.i98 = getelementptr inbounds ptr, ptr %buffers, i64 %31
  %32 = load ptr, ptr %arrayidx5.i.i98, align 8
  %33 = ptrtoint ptr %32 to i64
  %argument.i.i99 = getelementptr inbounds nuw i8, ptr %alias.044.i.i97, i64 8
  %34 = load i64, ptr %argument.i.i99, align 8
  %arrayidx7.i.i100 = getelementptr inbounds i64, ptr %28, i64 %34
  %35 = load i64, ptr %arrayidx7.i.i100, align 8
  %add8.i.i101 = add i64 %35, %33
  %cmp9.i.i102 = icmp ugt i64 %add8.i.i101, %27
  %cmp10.i.i103 = icmp ugt i64 %add.i.i86, %33
  %36 = and i1 %cmp11.i.i95, %cmp10.i.i103
  %or.cond.i.i104 = select i1 %cmp9.i.i102, i1 %36, i1 false
  br i1 %or.cond.i.i104, label %land.lhs.true12.i.i108, label %if.end.i.i105

land.lhs.true12.i.i108:                           ; preds = %for.body.i.i96
  %cmp14.i.i109 = icmp eq i64 %34, %slot.027.i79
  %cmp16.i.i110 = icmp eq ptr %26, %32
  %or.cond42.i.i111 = select i1 %cmp14.i.i109, i1 %cmp16.i.i110, i1 false
  br i1 %or.cond42.i.i111, label %if.end.i.i105, label %if.end.i112

if.end.i.i105:                                    ; preds = %land.lhs.true12.i.i108, %for.body.i.i96
  %incdec.ptr.i.i106 = getelementptr inbounds nuw i8, ptr %alias.044.i.i97, i64 16
  %cmp.not.i.i107 = icmp ult ptr %incdec.ptr.i.i106, %add.ptr.i.i88
  br i1 %cmp.not.i.i107, label %for.body.i.i96, label %for.inc.i90, !llvm.loop !7

if.end.i112:                                      ; preds = %land.lhs.true12.i.i108
  br i1 %tobool2.not.i, label %if.end6.i, label %if.then3.i

if.then3.i:                                       ; preds = %if.end.i112
  %add.ptr.i113 = getelementptr inbounds nuw i8, ptr %aligned_result, i64 %total.026.i80
  tail call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 1 %add.ptr.i113, ptr align 1 %26, i64 %29, i1 false)
  store ptr %add.ptr.i113, ptr %arrayidx.i.i84, align 8
  %.pre.i = load ptr, ptr %argument_bytes.i.i75, align 8
  %arrayidx8.phi.trans.insert.i = getelementptr inbounds nuw i64, ptr %.pre.i, i64 %slot.027.i79
  %.pre29.i = load i64, ptr %arrayidx8.phi.trans.insert.i, align 8
  %.pre30.pre.i = load i64, ptr %alias_count.i, align 8
  br label %if.end6.i

if.end6.i:                                        ; preds = %if.then3.i, %if.end.i112
  %.pre30.i = phi i64 [ %.pre30.pre.i, %if.then3.i ], [ %.pre3031.i78, %if.end.i112 ]
  %37 = phi i64 [ %.pre29.i, %if.then3.i ], [ %29, %if.end.i112 ]
  %over_boundary.i114 = add i64 %37, 63
  %aligned_result.i115 = and i64 %over_boundary.i114, -64
  %add.i116 = add i64 %aligned_result.i115, %total.026.i80
  br label %for.inc.i90

for.inc.i90:                                      ; preds = %if.end.i.i105, %if.end6.i, %for.body.i83
  %.pre3032.i = phi i64 [ %.pre30.i, %if.end6.i ], [ %.pre3031.i78, %for.body.i83 ], [ %.pre3031.i78, %if.end.i.i105 ]
  %38 = phi i64 [ %.pre30.i, %if.end6.i ], [ %24, %for.body.i83 ], [ %24, %if.end.i.i105 ]
  %total.1.i91 = phi i64 [ %add.i116, %if.end6.i ], [ %total.026.i80, %for.body.i83 ], [ %total.026.i80, %if.end.i.i105 ]
  %inc.i92 = add nuw nsw i64 %slot.027.i79, 1
  %tobool.not.i93 = icmp eq i64 %38, 0
  br i1 %tobool.not.i93, label %if.end25, label %land.rhs.i77, !llvm.loop !8

if.end25:                                         ; preds = %for.inc.i90, %land.rhs.i77, %if.end21
  %39 = phi i64 [ %10, %if.end21 ], [ %.pre3032.i, %for.inc.i90 ], [ %.pre3031.i78, %land.rhs.i77 ]
  %over_boundary28 = getelementptr inbounds nuw i8, ptr %workspace, i64 63
  %aligned_result29 = tail call align 64 ptr @llvm.ptrmask.p0.i64(ptr nonnull %over_boundary28, i64 -64)
  %add.ptr = getelementptr inbounds nuw i8, ptr %aligned_result, i64 %total.0.lcssa.i
  %cond32 = select i1 %tobool9.not, ptr %add.ptr, ptr %aligned_result29
  %aliases.i = getelementptr inbounds nuw i8, ptr %entry1, i64 56
  %cmp22.i = icmp sgt i64 %39, 0
  br i1 %cmp22.i, label %for.body.lr.ph.i119, label %move_into_results.exit

for.body.lr.ph.i119:                              ; preds = %if.end25
  %40 = load ptr, ptr %aliases.i, align 8
  %argument_bytes.i = getelementptr inbounds nuw i8, ptr %entry1, i64 24
  br label %for.body.i120

for.body.i120:                                    ; preds = %if.end.i123, %for.body.lr.ph.i119
  %41 = phi i64 [ %39, %for.body.lr.ph.i119 ], [ %49, %if.end.i123 ]
  %42 = phi ptr [ %40, %for.body.lr.ph.i119 ], [ %50, %if.end.i123 ]
  %alias.023.i = phi ptr [ %40, %for.body.lr.ph.i119 ], [ %incdec.ptr.i124, %if.end.i123 ]
  %43 = load i64, ptr %alias.023.i, align 8
  %arrayidx.i121 = getelementptr inbounds ptr, ptr %buffers, i64 %43
  %44 = load ptr, ptr %arrayidx.i121, align 8
  %argument4.i = getelementptr inbounds nuw i8, ptr %alias.023.i, i64 8
  %45 = load i64, ptr %argument4.i, align 8
  %arrayidx5.i = getelementptr inbounds ptr, ptr %buffers, i64 %45
  %46 = load ptr, ptr %arrayidx5.i, align 8
  %cmp6.not.i = icmp eq ptr %46, %44
  br i1 %cmp6.not.i, label %if.end.i123, label %if.then.i

if.then.i:                                        ; preds = %for.body.i120
  %47 = load ptr, ptr %argument_bytes.i, align 8
  %arrayidx8.i = getelementptr inbounds i64, ptr %47, i64 %45
  %48 = load i64, ptr %arrayidx8.i, align 8
  tail call void @llvm.memcpy.p0.p0.i64(ptr align 1 %44, ptr align 1 %46, i64 %48, i1 false)
  store ptr %44, ptr %arrayidx5.i, align 8
  %.pre.i122 = load ptr, ptr %aliases.i, align 8
  %.pre24.i = load i64, ptr %alias_count.i, align 8
  br label %if.end.i123

if.end.i123:                                      ; preds = %if.then.i, %for.body.i120
  %49 = phi i64 [ %.pre24.i, %if.then.i ], [ %41, %for.body.i120 ]
  %50 = phi ptr [ %.pre.i122, %if.then.i ], [ %42, %for.body.i120 ]
  %incdec.ptr.i124 = getelementptr inbounds nuw i8, ptr %alias.023.i, i64 16
  %add.ptr.i125 = getelementptr inbounds %struct.Alias, ptr %50, i64 %49
  %cmp.i126 = icmp ult ptr %incdec.ptr.i124, %add.ptr.i125
  br i1 %cmp.i126, label %for.body.i120, label %move_into_results.exit, !llvm.loop !9

move_into_results.exit:                           ; preds = %if.end.i123, %if.end25
  call void @llvm.lifetime.start.p0(ptr nonnull %context) #10
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %context, i8 0, i64 32, i1 false)
  %51 = load i64, ptr getelementptr inbounds nuw (i8, ptr @hlox_library, i64 8), align 8
  %tobool33.not = icmp eq i64 %51, 0
  %conv.i127 = select i1 %tobool33.not, i64 8064, i64 40896
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i.i)
  %stmxcsr.i.i.i = load i32, ptr %tmp.i.i.i, align 4
  %and.i.i.i = and i32 %stmxcsr.i.i.i, -64
  %conv.i.i.i = zext i32 %and.i.i.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i.i)
  %cmp.not.i.i128 = icmp eq i64 %conv.i127, %conv.i.i.i
  br i1 %cmp.not.i.i128, label %hlox_enter_float_mode.exit, label %if.then.i.i

if.then.i.i:                                      ; preds = %move_into_results.exit
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i.i)
  %stmxcsr.i4.i.i = load i32, ptr %tmp.i3.i.i, align 4
  %and.i5.i.i = and i32 %stmxcsr.i4.i.i, 63
  %52 = trunc nuw nsw i64 %conv.i127 to i32
  %conv1.i.i.i = or disjoint i32 %and.i5.i.i, %52
  store i32 %conv1.i.i.i, ptr %tmp2.i.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i.i)
  br label %hlox_enter_float_mode.exit

hlox_enter_float_mode.exit:                       ; preds = %move_into_results.exit, %if.then.i.i
  %53 = load ptr, ptr %entry1, align 8
  %call35 = call i32 %53(ptr noundef %buffers, ptr noundef %cond32, ptr noundef nonnull %context) #10
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i = and i32 %stmxcsr.i.i, -64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i129 = icmp eq i32 %and.i.i.i, %and.i.i
  br i1 %cmp.not.i129, label %hlox_set_float_mode.exit, label %if.then.i130

if.then.i130:                                     ; preds = %hlox_enter_float_mode.exit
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

hlox_set_float_mode.exit:                         ; preds = %hlox_enter_float_mode.exit, %if.then.i130
  %cmp.not = icmp eq i32 %call35, 0
  br i1 %cmp.not, label %if.end38, label %if.then37

if.then37:                                        ; preds = %hlox_set_float_mode.exit
  %error = getelementptr inbounds nuw i8, ptr %context, i64 8
  %54 = load ptr, ptr %error, align 8
  call void @hlox_keep_failure(ptr noundef %54) #10
  br label %if.end38

if.end38:                                         ; preds = %if.then37, %hlox_set_float_mode.exit
  br i1 %tobool10.not.not, label %if.end41, label %if.then40

if.then40:                                        ; preds = %if.end38
  call void @free(ptr noundef %cond16137) #10
  br label %if.end41

if.end41:                                         ; preds = %if.then40, %if.end38
  call void @llvm.lifetime.end.p0(ptr nonnull %context) #10
  br label %return

return:                                           ; preds = %for.body.i, %for.body.i66, %if.end41, %cond.end15, %if.end
  %retval.1 = phi i32 [ 1, %for.body.i66 ], [ 5, %if.end ], [ 2, %cond.end15 ], [ %call35, %if.end41 ], [ 4, %for.body.i ]
  ret i32 %retval.1
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite)
declare noalias noundef ptr @malloc(i64 noundef) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4

declare void @hlox_keep_failure(ptr noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #6

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nounwind uwtable
define range(i32 0, 2) i32 @hlox_set_threads(i32 noundef %count) local_unnamed_addr #0 {
entry:
  %cmp = icmp slt i32 %count, 0
  br i1 %cmp, label %return, label %if.end

if.end:                                           ; preds = %entry
  %tobool.not = icmp eq i32 %count, 0
  %0 = load i32, ptr @hlox_default_threads, align 4
  %spec.select = select i1 %tobool.not, i32 %0, i32 %count
  %conv = sext i32 %spec.select to i64
  %1 = load i64, ptr @hlox_library, align 8
  %count.addr.112 = tail call i64 @llvm.smin.i64(i64 %1, i64 %conv)
  %count.addr.1 = trunc i64 %count.addr.112 to i32
  store atomic i32 %count.addr.1, ptr @chosen_threads seq_cst, align 4
  %sext = shl i64 %count.addr.112, 32
  %conv8 = ashr exact i64 %sext, 32
  tail call void @hlox_pool_set_limit(i64 noundef %conv8) #10
  br label %return

return:                                           ; preds = %entry, %if.end
  %retval.0 = phi i32 [ 0, %if.end ], [ 1, %entry ]
  ret i32 %retval.0
}

declare void @hlox_pool_set_limit(i64 noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define i32 @hlox_threads() local_unnamed_addr #7 {
entry:
  %atomic-load = load atomic i32, ptr @chosen_threads seq_cst, align 4
  ret i32 %atomic-load
}

declare zeroext i1 @hlox_cpu_has(ptr noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #8

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #9

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #10

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #11

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nofree nounwind willreturn allockind("alloc,uninitialized") allocsize(0) memory(inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #6 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #9 = { nounwind memory(argmem: write) }
attributes #10 = { nounwind }
attributes #11 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #12 = { nounwind allocsize(0) }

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
