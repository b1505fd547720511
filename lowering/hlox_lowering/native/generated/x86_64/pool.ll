; Made by `make native` from pool.c. Do not edit. 5634ed55aa61c245
; ModuleID = 'lowering/hlox_lowering/native/pool.c'
source_filename = "lowering/hlox_lowering/native/pool.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%struct.anon = type { [256 x %struct.Worker], [256 x %struct.Share], [256 x %struct.Share], i8, [127 x i8], i64, i8, i32, [256 x i32], [128 x i8], [112 x i8] }
%struct.Worker = type { i8, i8, i64, %union.sem_t, [80 x i8] }
%union.sem_t = type { i64, [24 x i8] }
%struct.Share = type { i64, %struct.Job, [80 x i8], i64, [120 x i8] }
%struct.Job = type { ptr, ptr, i64, i64, i64 }
%struct.__sigset_t = type { [16 x i64] }
%struct.timespec = type { i64, i64 }

@thread_limit = internal unnamed_addr global i64 256, align 8
@pool_size = internal global i64 1, align 8
@pool = internal global %struct.anon zeroinitializer, align 128

; Function Attrs: nounwind uwtable
define void @hlox_parallel(ptr noundef %task, ptr noundef %context, i64 noundef %count, i64 noundef %threads) local_unnamed_addr #0 {
entry:
  %tmp.i = alloca i32, align 4
  %job = alloca %struct.Job, align 8
  %0 = load atomic i64, ptr @thread_limit monotonic, align 8
  %cond.i = tail call noundef i64 @llvm.smin.i64(i64 %threads, i64 %0)
  %cond.i85 = tail call noundef i64 @llvm.smin.i64(i64 %cond.i, i64 %count)
  %cmp = icmp slt i64 %cond.i85, 2
  br i1 %cmp, label %for.cond.preheader, label %if.end

for.cond.preheader:                               ; preds = %entry
  %cmp2140 = icmp sgt i64 %count, 0
  br i1 %cmp2140, label %for.body, label %cleanup

for.body:                                         ; preds = %for.cond.preheader, %for.body
  %index.0141 = phi i64 [ %inc, %for.body ], [ 0, %for.cond.preheader ]
  tail call void %task(ptr noundef %context, i64 noundef %index.0141, i64 noundef 0) #11
  %inc = add nuw nsw i64 %index.0141, 1
  %exitcond144.not = icmp eq i64 %inc, %count
  br i1 %exitcond144.not, label %cleanup, label %for.body, !llvm.loop !3

if.end:                                           ; preds = %entry
  %1 = load atomic i64, ptr @pool_size monotonic, align 8
  br label %while.cond.i

while.cond.i:                                     ; preds = %land.rhs.i, %if.end
  %size.0.i = phi i64 [ %1, %if.end ], [ %4, %land.rhs.i ]
  %cmp.i = icmp slt i64 %size.0.i, %cond.i85
  br i1 %cmp.i, label %land.rhs.i, label %hlox_pool_widen.exit

land.rhs.i:                                       ; preds = %while.cond.i
  %2 = cmpxchg weak ptr @pool_size, i64 %size.0.i, i64 %cond.i85 seq_cst seq_cst, align 8
  %3 = extractvalue { i64, i1 } %2, 1
  %4 = extractvalue { i64, i1 } %2, 0
  br i1 %3, label %hlox_pool_widen.exit, label %while.cond.i, !llvm.loop !6

hlox_pool_widen.exit:                             ; preds = %while.cond.i, %land.rhs.i
  %5 = load atomic i64, ptr @pool_size monotonic, align 8
  %cond.i86 = tail call noundef i64 @llvm.smin.i64(i64 %5, i64 %0)
  %6 = atomicrmw add ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163968), i64 %cond.i85 monotonic, align 128
  call void @llvm.lifetime.start.p0(ptr nonnull %job) #11
  store ptr %task, ptr %job, align 8
  %context7 = getelementptr inbounds nuw i8, ptr %job, i64 8
  store ptr %context, ptr %context7, align 8
  %base = getelementptr inbounds nuw i8, ptr %job, i64 16
  %count8 = getelementptr inbounds nuw i8, ptr %job, i64 24
  %float_mode = getelementptr inbounds nuw i8, ptr %job, i64 32
  call void @llvm.memset.p0.i64(ptr noundef nonnull align 8 dereferenceable(16) %base, i8 0, i64 16, i1 false)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i)
  %stmxcsr.i = load i32, ptr %tmp.i, align 4
  %and.i = and i32 %stmxcsr.i, -64
  %conv.i = zext i32 %and.i to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i)
  store i64 %conv.i, ptr %float_mode, align 8
  %cmp12139 = icmp sgt i64 %count, 0
  br i1 %cmp12139, label %for.body14.lr.ph, label %for.cond.cleanup13

for.body14.lr.ph:                                 ; preds = %hlox_pool_widen.exit
  %mul = mul nsw i64 %cond.i86, %cond.i85
  %add = add i64 %mul, -1
  %sub23 = add nsw i64 %cond.i86, -1
  br label %for.body14

for.cond.cleanup13:                               ; preds = %if.end48, %hlox_pool_widen.exit
  call void @llvm.lifetime.end.p0(ptr nonnull %job) #11
  %7 = atomicrmw sub ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163968), i64 %cond.i85 monotonic, align 128
  br label %cleanup

for.body14:                                       ; preds = %for.body14.lr.ph, %if.end48
  %8 = phi i64 [ 0, %for.body14.lr.ph ], [ %add52, %if.end48 ]
  %9 = load atomic i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163968) monotonic, align 128
  %cmp16.not = icmp sgt i64 %9, %cond.i86
  br i1 %cmp16.not, label %cond.false, label %cond.end

cond.false:                                       ; preds = %for.body14
  %sub = add i64 %add, %9
  %div = sdiv i64 %sub, %9
  br label %cond.end

cond.end:                                         ; preds = %for.body14, %cond.false
  %cond = phi i64 [ %div, %cond.false ], [ %cond.i85, %for.body14 ]
  %sub18 = sub nsw i64 %count, %8
  %cond.i87 = call noundef i64 @llvm.smin.i64(i64 %cond, i64 %sub18)
  %cmp20 = icmp sgt i64 %cond.i87, 1
  br i1 %cmp20, label %cond.true21, label %cond.end41.thread

cond.end41.thread:                                ; preds = %cond.end
  store i64 1, ptr %count8, align 8
  br label %if.else

cond.true21:                                      ; preds = %cond.end
  %sub22 = add nsw i64 %cond.i87, -1
  %call.i = tail call i64 @pthread_self() #13
  %mul.i = mul i64 %call.i, -7046029254386353131
  %shr.i = lshr i64 %mul.i, 57
  %arrayidx.i = getelementptr inbounds nuw i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 165008), i64 %shr.i
  %10 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976), i8 1 acquire, align 8
  %loadedv5.i.i = trunc i8 %10 to i1
  br i1 %loadedv5.i.i, label %while.cond.preheader.i.i, label %land.rhs.i88.preheader

land.rhs.i88.preheader:                           ; preds = %for.cond.loopexit.i.i, %cond.true21
  br label %land.rhs.i88

for.cond.loopexit.i.i:                            ; preds = %spin.exit.i.i, %while.cond.preheader.i.i
  %turn.1.lcssa.i.i = phi i64 [ %turn.06.i.i, %while.cond.preheader.i.i ], [ %inc.i.i, %spin.exit.i.i ]
  %11 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976), i8 1 acquire, align 8
  %loadedv.i.i = trunc i8 %11 to i1
  br i1 %loadedv.i.i, label %while.cond.preheader.i.i, label %land.rhs.i88.preheader, !llvm.loop !7

while.cond.preheader.i.i:                         ; preds = %cond.true21, %for.cond.loopexit.i.i
  %turn.06.i.i = phi i64 [ %turn.1.lcssa.i.i, %for.cond.loopexit.i.i ], [ 1, %cond.true21 ]
  %12 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) monotonic, align 8, !range !8, !noundef !9
  %loadedv23.i.i = trunc nuw i8 %12 to i1
  br i1 %loadedv23.i.i, label %while.body.i.i, label %for.cond.loopexit.i.i

while.body.i.i:                                   ; preds = %while.cond.preheader.i.i, %spin.exit.i.i
  %turn.14.i.i = phi i64 [ %inc.i.i, %spin.exit.i.i ], [ %turn.06.i.i, %while.cond.preheader.i.i ]
  %inc.i.i = add i64 %turn.14.i.i, 1
  call void @llvm.x86.sse2.pause()
  %rem.i.i.i = and i64 %turn.14.i.i, 511
  %cmp.i.i.i = icmp eq i64 %rem.i.i.i, 0
  br i1 %cmp.i.i.i, label %if.then.i.i.i, label %spin.exit.i.i

if.then.i.i.i:                                    ; preds = %while.body.i.i
  %call.i.i.i = call i32 @sched_yield() #11
  br label %spin.exit.i.i

spin.exit.i.i:                                    ; preds = %if.then.i.i.i, %while.body.i.i
  %13 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) monotonic, align 8, !range !8, !noundef !9
  %loadedv2.i.i = trunc nuw i8 %13 to i1
  br i1 %loadedv2.i.i, label %while.body.i.i, label %for.cond.loopexit.i.i, !llvm.loop !10

land.rhs.i88:                                     ; preds = %land.rhs.i88.preheader, %if.end.i
  %first.0104.i = phi i64 [ %first.1.i, %if.end.i ], [ 0, %land.rhs.i88.preheader ]
  %hired.0103.i = phi i64 [ %hired.1.i, %if.end.i ], [ 0, %land.rhs.i88.preheader ]
  %place.0102.i = phi i64 [ %place.1.i, %if.end.i ], [ 0, %land.rhs.i88.preheader ]
  %n.0101.i = phi i64 [ %inc.i, %if.end.i ], [ 0, %land.rhs.i88.preheader ]
  %atomic-load.i = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163840) seq_cst, align 128
  %loadedv.i = trunc i8 %atomic-load.i to i1
  br i1 %loadedv.i, label %for.cond.cleanup.i, label %for.body.i

for.cond.cleanup.i:                               ; preds = %if.end.i, %land.rhs.i88
  %place.0.lcssa.i = phi i64 [ %place.1.i, %if.end.i ], [ %place.0102.i, %land.rhs.i88 ]
  %hired.0.lcssa.i = phi i64 [ %hired.1.i, %if.end.i ], [ %hired.0103.i, %land.rhs.i88 ]
  %first.0.lcssa.i = phi i64 [ %first.1.i, %if.end.i ], [ %first.0104.i, %land.rhs.i88 ]
  %conv42.i = trunc nuw i64 %first.0.lcssa.i to i32
  %14 = trunc i64 %hired.0.lcssa.i to i32
  %conv44.i = shl i32 %14, 8
  %shl.i.i = add i32 %conv44.i, 256
  %or.i.i = or i32 %shl.i.i, %conv42.i
  %tobool46.not.i = icmp eq i64 %hired.0.lcssa.i, 0
  br i1 %tobool46.not.i, label %cond.end27, label %if.then47.i

for.body.i:                                       ; preds = %land.rhs.i88
  %tobool.not.i = icmp eq i64 %n.0101.i, 0
  br i1 %tobool.not.i, label %cond.end.i, label %cond.true.i

cond.true.i:                                      ; preds = %for.body.i
  %15 = getelementptr i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %n.0101.i
  %arrayidx2.i = getelementptr i8, ptr %15, i64 -4
  %16 = load i32, ptr %arrayidx2.i, align 4
  %shr.i.i = lshr i32 %16, 8
  %and.i.i.i = and i32 %16, 255
  %add.i.i = add nsw i32 %shr.i.i, -1
  %sub.i.i = add nsw i32 %add.i.i, %and.i.i.i
  %17 = zext i32 %sub.i.i to i64
  br label %cond.end.i

cond.end.i:                                       ; preds = %cond.true.i, %for.body.i
  %cond.i89 = phi i64 [ %17, %cond.true.i ], [ 0, %for.body.i ]
  %18 = load i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163980), align 4
  %conv8.i = zext i32 %18 to i64
  %cmp9.i = icmp samesign ult i64 %n.0101.i, %conv8.i
  br i1 %cmp9.i, label %cond.true11.i, label %cond.end16.i

cond.true11.i:                                    ; preds = %cond.end.i
  %arrayidx12.i = getelementptr inbounds nuw i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %n.0101.i
  %19 = load i32, ptr %arrayidx12.i, align 4
  %and.i.i = and i32 %19, 255
  %conv14.i = zext nneg i32 %and.i.i to i64
  %20 = call i64 @llvm.smin.i64(i64 %conv14.i, i64 range(i64 -9223372036854775808, 9223372036854775807) %sub23)
  br label %cond.end16.i

cond.end16.i:                                     ; preds = %cond.true11.i, %cond.end.i
  %cond17.i = phi i64 [ %20, %cond.true11.i ], [ %sub23, %cond.end.i ]
  %21 = load i8, ptr %arrayidx.i, align 1
  %conv19.i = zext i8 %21 to i64
  %cmp20.not.i = icmp samesign ule i64 %cond.i89, %conv19.i
  %add.i = add nuw nsw i64 %sub22, %conv19.i
  %cmp24.i = icmp sle i64 %add.i, %cond17.i
  %22 = select i1 %cmp20.not.i, i1 %cmp24.i, i1 false
  %.pre.i = sub nsw i64 %cond17.i, %cond.i89
  %.pre108.i = call noundef i64 @llvm.smin.i64(i64 %.pre.i, i64 range(i64 1, 9223372036854775807) %sub22)
  br i1 %22, label %if.end.i, label %lor.lhs.false.i

lor.lhs.false.i:                                  ; preds = %cond.end16.i
  %cmp31.i = icmp sgt i64 %.pre108.i, %hired.0103.i
  br i1 %cmp31.i, label %cond.end38.i, label %if.end.i

cond.end38.i:                                     ; preds = %lor.lhs.false.i
  br label %if.end.i

if.end.i:                                         ; preds = %cond.end38.i, %lor.lhs.false.i, %cond.end16.i
  %place.1.i = phi i64 [ %place.0102.i, %lor.lhs.false.i ], [ %n.0101.i, %cond.end38.i ], [ %n.0101.i, %cond.end16.i ]
  %hired.1.i = phi i64 [ %hired.0103.i, %lor.lhs.false.i ], [ %.pre108.i, %cond.end38.i ], [ %.pre108.i, %cond.end16.i ]
  %first.1.i = phi i64 [ %first.0104.i, %lor.lhs.false.i ], [ %cond.i89, %cond.end38.i ], [ %conv19.i, %cond.end16.i ]
  %inc.i = add nuw nsw i64 %n.0101.i, 1
  br i1 %cmp9.i, label %land.rhs.i88, label %for.cond.cleanup.i, !llvm.loop !11

if.then47.i:                                      ; preds = %for.cond.cleanup.i
  %23 = load i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163980), align 4
  %inc49.i = add i32 %23, 1
  store i32 %inc49.i, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163980), align 4
  %conv50.i = zext i32 %23 to i64
  %cmp52105.i = icmp slt i64 %place.0.lcssa.i, %conv50.i
  br i1 %cmp52105.i, label %for.body55.i, label %for.cond.cleanup54.i

for.cond.cleanup54.i:                             ; preds = %for.body55.i, %if.then47.i
  %arrayidx61.i = getelementptr inbounds nuw i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %place.0.lcssa.i
  store i32 %or.i.i, ptr %arrayidx61.i, align 4
  %24 = load i8, ptr %arrayidx.i, align 1
  %conv62.i = zext i8 %24 to i64
  %cmp63.not.i = icmp eq i64 %first.0.lcssa.i, %conv62.i
  br i1 %cmp63.not.i, label %cond.end27, label %if.then65.i

for.body55.i:                                     ; preds = %if.then47.i, %for.body55.i
  %n48.0106.i = phi i64 [ %dec.i, %for.body55.i ], [ %conv50.i, %if.then47.i ]
  %25 = getelementptr i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %n48.0106.i
  %arrayidx57.i = getelementptr i8, ptr %25, i64 -4
  %26 = load i32, ptr %arrayidx57.i, align 4
  store i32 %26, ptr %25, align 4
  %dec.i = add nsw i64 %n48.0106.i, -1
  %cmp52.i = icmp sgt i64 %dec.i, %place.0.lcssa.i
  br i1 %cmp52.i, label %for.body55.i, label %for.cond.cleanup54.i, !llvm.loop !12

if.then65.i:                                      ; preds = %for.cond.cleanup54.i
  %conv66.i = trunc i64 %first.0.lcssa.i to i8
  store i8 %conv66.i, ptr %arrayidx.i, align 1
  br label %cond.end27

cond.end27:                                       ; preds = %if.then65.i, %for.cond.cleanup54.i, %for.cond.cleanup.i
  store atomic i8 0, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) release, align 8
  %shr.i90 = lshr i32 %or.i.i, 8
  %conv = zext nneg i32 %shr.i90 to i64
  %cmp30 = icmp ugt i32 %or.i.i, 511
  %mul32 = shl nuw nsw i64 %conv, 1
  %cmp33 = icmp sgt i64 %mul32, %cond.i87
  %27 = select i1 %cmp30, i1 %cmp33, i1 false
  br i1 %27, label %cond.true36, label %cond.end41

cond.true36:                                      ; preds = %cond.end27
  %cond.i91 = call noundef i64 @llvm.smin.i64(i64 %sub18, i64 8388607)
  store i64 %cond.i91, ptr %count8, align 8
  br label %if.then46

cond.end41:                                       ; preds = %cond.end27
  store i64 %conv, ptr %count8, align 8
  br i1 %cmp30, label %if.then46, label %if.else

if.then46:                                        ; preds = %cond.true36, %cond.end41
  %cond42138 = phi i64 [ %cond.i91, %cond.true36 ], [ %conv, %cond.end41 ]
  %and.i.i.i92 = and i64 %first.0.lcssa.i, 255
  %arrayidx3.i.i = getelementptr inbounds nuw %struct.Share, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 98304), i64 %and.i.i.i92
  %unfinished1.i = getelementptr inbounds nuw i8, ptr %arrayidx3.i.i, i64 128
  %28 = load atomic i64, ptr %unfinished1.i monotonic, align 128
  %call2.i = call fastcc i64 @deal(i32 noundef %or.i.i, i32 noundef 0, ptr noundef nonnull readonly %job)
  %sub.i = sub nsw i64 %28, %call2.i
  call void %task(ptr noundef %context, i64 noundef %8, i64 noundef 0) #11
  %29 = load atomic i64, ptr %unfinished1.i acquire, align 128
  %cmp.not22.i = icmp eq i64 %29, %sub.i
  br i1 %cmp.not22.i, label %run.exit, label %for.body.i94

for.body.i94:                                     ; preds = %if.then46, %for.inc.i
  %when_done.024.i = phi i64 [ %add.i95, %for.inc.i ], [ %sub.i, %if.then46 ]
  %turn.023.i = phi i32 [ %inc.i96, %for.inc.i ], [ 0, %if.then46 ]
  %rem.i = urem i32 %turn.023.i, %shr.i90
  %call5.i = call fastcc i64 @drain(i32 noundef %or.i.i, i32 noundef 0, i32 noundef %rem.i)
  %add.i95 = add nsw i64 %call5.i, %when_done.024.i
  %cmp7.not.i = icmp ult i32 %turn.023.i, %shr.i90
  br i1 %cmp7.not.i, label %for.inc.i, label %if.then.i

if.then.i:                                        ; preds = %for.body.i94
  call void @llvm.x86.sse2.pause()
  %30 = and i32 %turn.023.i, 511
  %cmp.i.i = icmp eq i32 %30, 0
  br i1 %cmp.i.i, label %if.then.i.i, label %for.inc.i

if.then.i.i:                                      ; preds = %if.then.i
  %call.i.i = call i32 @sched_yield() #11
  br label %for.inc.i

for.inc.i:                                        ; preds = %if.then.i.i, %if.then.i, %for.body.i94
  %inc.i96 = add i32 %turn.023.i, 1
  %31 = load atomic i64, ptr %unfinished1.i acquire, align 128
  %cmp.not.i = icmp eq i64 %31, %add.i95
  br i1 %cmp.not.i, label %run.exit, label %for.body.i94, !llvm.loop !13

run.exit:                                         ; preds = %for.inc.i, %if.then46
  %32 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976), i8 1 acquire, align 8
  %loadedv5.i.i98 = trunc i8 %32 to i1
  br i1 %loadedv5.i.i98, label %while.cond.preheader.i.i106, label %while.cond.i100.preheader

while.cond.i100.preheader:                        ; preds = %for.cond.loopexit.i.i109, %run.exit
  br label %while.cond.i100

for.cond.loopexit.i.i109:                         ; preds = %spin.exit.i.i117, %while.cond.preheader.i.i106
  %turn.1.lcssa.i.i110 = phi i64 [ %turn.06.i.i107, %while.cond.preheader.i.i106 ], [ %inc.i.i114, %spin.exit.i.i117 ]
  %33 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976), i8 1 acquire, align 8
  %loadedv.i.i111 = trunc i8 %33 to i1
  br i1 %loadedv.i.i111, label %while.cond.preheader.i.i106, label %while.cond.i100.preheader, !llvm.loop !7

while.cond.preheader.i.i106:                      ; preds = %run.exit, %for.cond.loopexit.i.i109
  %turn.06.i.i107 = phi i64 [ %turn.1.lcssa.i.i110, %for.cond.loopexit.i.i109 ], [ 1, %run.exit ]
  %34 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) monotonic, align 8, !range !8, !noundef !9
  %loadedv23.i.i108 = trunc nuw i8 %34 to i1
  br i1 %loadedv23.i.i108, label %while.body.i.i112, label %for.cond.loopexit.i.i109

while.body.i.i112:                                ; preds = %while.cond.preheader.i.i106, %spin.exit.i.i117
  %turn.14.i.i113 = phi i64 [ %inc.i.i114, %spin.exit.i.i117 ], [ %turn.06.i.i107, %while.cond.preheader.i.i106 ]
  %inc.i.i114 = add i64 %turn.14.i.i113, 1
  call void @llvm.x86.sse2.pause()
  %rem.i.i.i115 = and i64 %turn.14.i.i113, 511
  %cmp.i.i.i116 = icmp eq i64 %rem.i.i.i115, 0
  br i1 %cmp.i.i.i116, label %if.then.i.i.i119, label %spin.exit.i.i117

if.then.i.i.i119:                                 ; preds = %while.body.i.i112
  %call.i.i.i120 = call i32 @sched_yield() #11
  br label %spin.exit.i.i117

spin.exit.i.i117:                                 ; preds = %if.then.i.i.i119, %while.body.i.i112
  %35 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) monotonic, align 8, !range !8, !noundef !9
  %loadedv2.i.i118 = trunc nuw i8 %35 to i1
  br i1 %loadedv2.i.i118, label %while.body.i.i112, label %for.cond.loopexit.i.i109, !llvm.loop !10

while.cond.i100:                                  ; preds = %while.cond.i100.preheader, %while.cond.i100
  %n.0.i = phi i32 [ %inc.i103, %while.cond.i100 ], [ 0, %while.cond.i100.preheader ]
  %idxprom.i = zext i32 %n.0.i to i64
  %arrayidx.i101 = getelementptr inbounds nuw i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %idxprom.i
  %36 = load i32, ptr %arrayidx.i101, align 4
  %cmp.not.i102 = icmp eq i32 %36, %or.i.i
  %inc.i103 = add i32 %n.0.i, 1
  br i1 %cmp.not.i102, label %while.end.i, label %while.cond.i100, !llvm.loop !14

while.end.i:                                      ; preds = %while.cond.i100
  %37 = load i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163980), align 4
  %dec.i104 = add i32 %37, -1
  store i32 %dec.i104, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163980), align 4
  %cmp112.i = icmp ult i32 %n.0.i, %dec.i104
  br i1 %cmp112.i, label %for.body.i105, label %dismiss.exit

for.body.i105:                                    ; preds = %while.end.i, %for.body.i105
  %indvars.iv.i = phi i64 [ %indvars.iv.next.i, %for.body.i105 ], [ %idxprom.i, %while.end.i ]
  %indvars.iv.next.i = add nuw nsw i64 %indvars.iv.i, 1
  %arrayidx3.i = getelementptr inbounds nuw i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %indvars.iv.next.i
  %38 = load i32, ptr %arrayidx3.i, align 4
  %arrayidx5.i = getelementptr inbounds nuw i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163984), i64 %indvars.iv.i
  store i32 %38, ptr %arrayidx5.i, align 4
  %lftr.wideiv = trunc i64 %indvars.iv.next.i to i32
  %exitcond = icmp eq i32 %dec.i104, %lftr.wideiv
  br i1 %exitcond, label %dismiss.exit, label %for.body.i105, !llvm.loop !15

dismiss.exit:                                     ; preds = %for.body.i105, %while.end.i
  store atomic i8 0, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) release, align 8
  br label %if.end48

if.else:                                          ; preds = %cond.end41.thread, %cond.end41
  %cond42135 = phi i64 [ 1, %cond.end41.thread ], [ %conv, %cond.end41 ]
  call void %task(ptr noundef %context, i64 noundef %8, i64 noundef 0) #11
  br label %if.end48

if.end48:                                         ; preds = %if.else, %dismiss.exit
  %cond42134 = phi i64 [ %cond42135, %if.else ], [ %cond42138, %dismiss.exit ]
  %add52 = add nsw i64 %cond42134, %8
  store i64 %add52, ptr %base, align 8
  %cmp12 = icmp slt i64 %add52, %count
  br i1 %cmp12, label %for.body14, label %for.cond.cleanup13, !llvm.loop !16

cleanup:                                          ; preds = %for.body, %for.cond.preheader, %for.cond.cleanup13
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: nofree norecurse nounwind memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define void @hlox_pool_widen(i64 noundef %threads) local_unnamed_addr #2 {
entry:
  %0 = load atomic i64, ptr @pool_size monotonic, align 8
  br label %while.cond

while.cond:                                       ; preds = %land.rhs, %entry
  %size.0 = phi i64 [ %0, %entry ], [ %3, %land.rhs ]
  %cmp = icmp slt i64 %size.0, %threads
  br i1 %cmp, label %land.rhs, label %while.end

land.rhs:                                         ; preds = %while.cond
  %1 = cmpxchg weak ptr @pool_size, i64 %size.0, i64 %threads seq_cst seq_cst, align 8
  %2 = extractvalue { i64, i1 } %1, 1
  %3 = extractvalue { i64, i1 } %1, 0
  br i1 %2, label %while.end, label %while.cond, !llvm.loop !6

while.end:                                        ; preds = %while.cond, %land.rhs
  ret void
}

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define void @hlox_pool_set_limit(i64 noundef %threads) local_unnamed_addr #3 {
entry:
  %cond.i = tail call noundef i64 @llvm.smin.i64(i64 %threads, i64 256)
  store atomic i64 %cond.i, ptr @thread_limit monotonic, align 8
  ret void
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define void @hlox_pool_forget() local_unnamed_addr #4 {
entry:
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 128 dereferenceable(165248) @pool, i8 0, i64 165248, i1 false)
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #5

; Function Attrs: nounwind uwtable
define void @hlox_pool_stop() local_unnamed_addr #0 {
entry:
  %0 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976), i8 1 acquire, align 8
  %loadedv5.i = trunc i8 %0 to i1
  br i1 %loadedv5.i, label %while.cond.preheader.i, label %lock.exit

for.cond.loopexit.i:                              ; preds = %spin.exit.i, %while.cond.preheader.i
  %turn.1.lcssa.i = phi i64 [ %turn.06.i, %while.cond.preheader.i ], [ %inc.i, %spin.exit.i ]
  %1 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976), i8 1 acquire, align 8
  %loadedv.i = trunc i8 %1 to i1
  br i1 %loadedv.i, label %while.cond.preheader.i, label %lock.exit, !llvm.loop !7

while.cond.preheader.i:                           ; preds = %entry, %for.cond.loopexit.i
  %turn.06.i = phi i64 [ %turn.1.lcssa.i, %for.cond.loopexit.i ], [ 1, %entry ]
  %2 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) monotonic, align 8, !range !8, !noundef !9
  %loadedv23.i = trunc nuw i8 %2 to i1
  br i1 %loadedv23.i, label %while.body.i, label %for.cond.loopexit.i

while.body.i:                                     ; preds = %while.cond.preheader.i, %spin.exit.i
  %turn.14.i = phi i64 [ %inc.i, %spin.exit.i ], [ %turn.06.i, %while.cond.preheader.i ]
  %inc.i = add i64 %turn.14.i, 1
  tail call void @llvm.x86.sse2.pause()
  %rem.i.i = and i64 %turn.14.i, 511
  %cmp.i.i = icmp eq i64 %rem.i.i, 0
  br i1 %cmp.i.i, label %if.then.i.i, label %spin.exit.i

if.then.i.i:                                      ; preds = %while.body.i
  %call.i.i = tail call i32 @sched_yield() #11
  br label %spin.exit.i

spin.exit.i:                                      ; preds = %if.then.i.i, %while.body.i
  %3 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) monotonic, align 8, !range !8, !noundef !9
  %loadedv2.i = trunc nuw i8 %3 to i1
  br i1 %loadedv2.i, label %while.body.i, label %for.cond.loopexit.i, !llvm.loop !10

lock.exit:                                        ; preds = %for.cond.loopexit.i, %entry
  %4 = load i32, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163980), align 4
  %tobool.not = icmp eq i32 %4, 0
  br i1 %tobool.not, label %land.rhs, label %for.cond.cleanup.critedge

land.rhs:                                         ; preds = %lock.exit
  %5 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163840), i8 1 seq_cst, align 128
  %loadedv = trunc i8 %5 to i1
  store atomic i8 0, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) release, align 8
  br i1 %loadedv, label %for.cond.cleanup, label %for.body

for.cond.cleanup.critedge:                        ; preds = %lock.exit
  store atomic i8 0, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163976) release, align 8
  br label %for.cond.cleanup

for.cond.cleanup:                                 ; preds = %for.inc, %for.cond.cleanup.critedge, %land.rhs
  ret void

for.body:                                         ; preds = %land.rhs, %for.inc
  %worker.0.idx10 = phi i64 [ %worker.0.add, %for.inc ], [ 0, %land.rhs ]
  %worker.0.ptr11 = getelementptr inbounds nuw i8, ptr @pool, i64 %worker.0.idx10
  %is_started = getelementptr inbounds nuw i8, ptr %worker.0.ptr11, i64 1
  %6 = load i8, ptr %is_started, align 1, !range !8, !noundef !9
  %loadedv4 = trunc nuw i8 %6 to i1
  br i1 %loadedv4, label %if.end, label %for.inc

if.end:                                           ; preds = %for.body
  %alarm = getelementptr inbounds nuw i8, ptr %worker.0.ptr11, i64 16
  %call = tail call i32 @sem_post(ptr noundef nonnull %alarm) #11
  %thread = getelementptr inbounds nuw i8, ptr %worker.0.ptr11, i64 8
  %7 = load i64, ptr %thread, align 8
  %call5 = tail call i32 @pthread_join(i64 noundef %7, ptr noundef null) #11
  br label %for.inc

for.inc:                                          ; preds = %for.body, %if.end
  %worker.0.add = add nuw nsw i64 %worker.0.idx10, 128
  %cmp = icmp samesign ugt i64 %worker.0.idx10, 32639
  br i1 %cmp, label %for.cond.cleanup, label %for.body, !llvm.loop !17
}

; Function Attrs: nounwind
declare i32 @sem_post(ptr noundef) local_unnamed_addr #6

declare i32 @pthread_join(i64 noundef, ptr noundef) local_unnamed_addr #7

; Function Attrs: nounwind memory(argmem: write)
declare void @llvm.x86.sse.stmxcsr(ptr) #8

; Function Attrs: mustprogress nofree nosync nounwind willreturn memory(none)
declare i64 @pthread_self() local_unnamed_addr #9

; Function Attrs: nounwind uwtable
define internal fastcc i64 @deal(i32 noundef %team, i32 noundef %parent, ptr noundef readonly captures(none) %job) unnamed_addr #0 {
entry:
  %all.i = alloca %struct.__sigset_t, align 8
  %before.i = alloca %struct.__sigset_t, align 8
  %mul.i = shl i32 %parent, 2
  %add.i = or disjoint i32 %mul.i, 1
  %shr.i = lshr i32 %team, 8
  %sub = sub i32 %shr.i, %add.i
  %0 = tail call i32 @llvm.umin.i32(i32 %sub, i32 4)
  %add = add i32 %0, %add.i
  %cmp94 = icmp ult i32 %add.i, %add
  br i1 %cmp94, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %entry
  %count5 = getelementptr inbounds nuw i8, ptr %job, i64 24
  %conv21.i = zext i32 %team to i64
  %shl22.i = shl i64 %conv21.i, 47
  %and.i.i = and i32 %team, 255
  %1 = or disjoint i32 %mul.i, 1
  %2 = zext i32 %1 to i64
  %wide.trip.count = zext i32 %add to i64
  %invariant.op = add nsw i32 %and.i.i, -1
  br label %for.body

for.cond.cleanup:                                 ; preds = %whole_share.exit, %entry
  %unfinished.0.lcssa = phi i64 [ 0, %entry ], [ %add12, %whole_share.exit ]
  %tobool.not = icmp eq i32 %parent, 0
  br i1 %tobool.not, label %if.then, label %if.end

for.body:                                         ; preds = %for.body.lr.ph, %whole_share.exit
  %indvars.iv = phi i64 [ %2, %for.body.lr.ph ], [ %indvars.iv.next, %whole_share.exit ]
  %unfinished.096 = phi i64 [ 0, %for.body.lr.ph ], [ %add12, %whole_share.exit ]
  %3 = load i64, ptr %count5, align 8
  %4 = trunc nuw i64 %indvars.iv to i32
  br label %for.body.i

for.body.i:                                       ; preds = %for.body, %for.body.i
  %place.044.i = phi i32 [ %add1.i, %for.body.i ], [ 0, %for.body ]
  %bits.043.i = phi i32 [ %div440.i, %for.body.i ], [ %4, %for.body ]
  %among.042.i = phi i32 [ %cond.i61, %for.body.i ], [ %shr.i, %for.body ]
  %add.i59 = add i32 %among.042.i, 1
  %div39.i = lshr i32 %add.i59, 1
  %rem.i = and i32 %bits.043.i, 1
  %mul.i60 = mul nuw nsw i32 %div39.i, %rem.i
  %add1.i = add i32 %mul.i60, %place.044.i
  %tobool3.not.i = icmp eq i32 %rem.i, 0
  %sub.i = sub i32 %among.042.i, %div39.i
  %cond.i61 = select i1 %tobool3.not.i, i32 %div39.i, i32 %sub.i
  %div440.i = lshr i32 %bits.043.i, 1
  %tobool.not.i = icmp eq i32 %div440.i, 0
  br i1 %tobool.not.i, label %whole_share.exit, label %for.body.i, !llvm.loop !18

whole_share.exit:                                 ; preds = %for.body.i
  %mul.i.i = shl i32 %4, 2
  %add.i.i = or disjoint i32 %mul.i.i, 1
  %cmp.i = icmp ult i32 %add.i.i, %shr.i
  %5 = select i1 %cmp.i, i64 70368744177664, i64 0
  %add9.i = add i32 %add1.i, 1
  %6 = trunc i64 %3 to i32
  %conv12.i = mul i32 %add9.i, %6
  %div13.i = udiv i32 %conv12.i, %shr.i
  %conv14.i = zext i32 %div13.i to i64
  %conv6.i = mul i32 %add1.i, %6
  %div7.i = udiv i32 %conv6.i, %shr.i
  %conv8.i = zext i32 %div7.i to i64
  %shl.i = shl nuw nsw i64 %conv14.i, 23
  %or.i = or disjoint i64 %5, %shl22.i
  %7 = or i64 %shl.i, %or.i
  %or23.i = or i64 %7, %conv8.i
  %8 = trunc i64 %indvars.iv to i32
  %and.i.sink.i.reass = add i32 %invariant.op, %8
  %idxprom2.i = zext i32 %and.i.sink.i.reass to i64
  %arrayidx3.i = getelementptr inbounds nuw %struct.Share, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %idxprom2.i
  %job1.i = getelementptr inbounds nuw i8, ptr %arrayidx3.i, i64 8
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %job1.i, ptr noundef nonnull readonly align 8 dereferenceable(40) %job, i64 40, i1 false)
  store atomic i64 %or23.i, ptr %arrayidx3.i release, align 128
  %shr.i63 = lshr i64 %or23.i, 23
  %and.i = and i64 %shr.i63, 8388607
  %and.i64 = and i64 %conv8.i, 8388607
  %shr = lshr i64 %7, 46
  %and = and i64 %shr, 1
  %sub10 = sub i64 %unfinished.096, %and.i64
  %add11 = add i64 %sub10, %and
  %add12 = add i64 %add11, %and.i
  %indvars.iv.next = add nuw nsw i64 %indvars.iv, 1
  %exitcond.not = icmp eq i64 %indvars.iv.next, %wide.trip.count
  br i1 %exitcond.not, label %for.cond.cleanup, label %for.body, !llvm.loop !19

if.then:                                          ; preds = %for.cond.cleanup
  %count14 = getelementptr inbounds nuw i8, ptr %job, i64 24
  %9 = load i64, ptr %count14, align 8
  %10 = trunc i64 %9 to i32
  %div13.i71 = udiv i32 %10, %shr.i
  %conv14.i72 = zext i32 %div13.i71 to i64
  %shl.i76 = shl nuw nsw i64 %conv14.i72, 23
  %conv21.i77 = zext i32 %team to i64
  %shl22.i78 = shl i64 %conv21.i77, 47
  %or23.i81 = or i64 %shl22.i78, %shl.i76
  %add16 = or disjoint i64 %or23.i81, 1
  %and.i.i82 = and i32 %team, 255
  %idxprom2.i84 = zext nneg i32 %and.i.i82 to i64
  %arrayidx3.i85 = getelementptr inbounds nuw %struct.Share, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 98304), i64 %idxprom2.i84
  %job1.i86 = getelementptr inbounds nuw i8, ptr %arrayidx3.i85, i64 8
  tail call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(40) %job1.i86, ptr noundef nonnull readonly align 8 dereferenceable(40) %job, i64 40, i1 false)
  store atomic i64 %add16, ptr %arrayidx3.i85 release, align 128
  %and.i88 = and i64 %conv14.i72, 8388607
  %sub20 = add i64 %unfinished.0.lcssa, -1
  %add21 = add i64 %sub20, %and.i88
  br label %if.end

if.end:                                           ; preds = %if.then, %for.cond.cleanup
  %unfinished.1 = phi i64 [ %unfinished.0.lcssa, %for.cond.cleanup ], [ %add21, %if.then ]
  fence seq_cst
  br i1 %cmp94, label %for.body28.lr.ph, label %for.cond.cleanup27

for.body28.lr.ph:                                 ; preds = %if.end
  %and.i.i90 = and i32 %team, 255
  %add.i91 = add nsw i32 %and.i.i90, -1
  %11 = or disjoint i32 %mul.i, 1
  %12 = zext i32 %11 to i64
  br label %for.body28

for.cond.cleanup27:                               ; preds = %wake.exit, %if.end
  ret i64 %unfinished.1

for.body28:                                       ; preds = %for.body28.lr.ph, %wake.exit
  %indvars.iv103 = phi i64 [ %12, %for.body28.lr.ph ], [ %indvars.iv.next104, %wake.exit ]
  %13 = trunc nuw i64 %indvars.iv103 to i32
  %sub.i92 = add i32 %add.i91, %13
  %idxprom.i = zext i32 %sub.i92 to i64
  %arrayidx.i = getelementptr inbounds nuw %struct.Worker, ptr @pool, i64 %idxprom.i
  %is_started.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 1
  %14 = load i8, ptr %is_started.i, align 1, !range !8, !noundef !9
  %loadedv.i = trunc nuw i8 %14 to i1
  br i1 %loadedv.i, label %if.else.i, label %if.then.i

if.then.i:                                        ; preds = %for.body28
  %alarm.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %call.i = call i32 @sem_init(ptr noundef nonnull %alarm.i, i32 noundef 0, i32 noundef 0) #11
  call void @llvm.lifetime.start.p0(ptr nonnull %all.i) #11
  call void @llvm.lifetime.start.p0(ptr nonnull %before.i) #11
  %call1.i = call i32 @sigfillset(ptr noundef nonnull %all.i) #11
  %call2.i = call i32 @pthread_sigmask(i32 noundef 2, ptr noundef nonnull %all.i, ptr noundef nonnull %before.i) #11
  %thread.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %15 = inttoptr i64 %idxprom.i to ptr
  %call3.i = call i32 @pthread_create(ptr noundef nonnull %thread.i, ptr noundef null, ptr noundef nonnull @serve, ptr noundef %15) #11
  %tobool.not.i93 = icmp eq i32 %call3.i, 0
  %storedv.i = zext i1 %tobool.not.i93 to i8
  store i8 %storedv.i, ptr %is_started.i, align 1
  %call5.i = call i32 @pthread_sigmask(i32 noundef 2, ptr noundef nonnull %before.i, ptr noundef null) #11
  call void @llvm.lifetime.end.p0(ptr nonnull %before.i) #11
  call void @llvm.lifetime.end.p0(ptr nonnull %all.i) #11
  br label %wake.exit

if.else.i:                                        ; preds = %for.body28
  %16 = load atomic i8, ptr %arrayidx.i seq_cst, align 128, !range !8, !noundef !9
  %loadedv6.i = trunc nuw i8 %16 to i1
  br i1 %loadedv6.i, label %if.then7.i, label %wake.exit

if.then7.i:                                       ; preds = %if.else.i
  store atomic i8 0, ptr %arrayidx.i seq_cst, align 128
  %alarm9.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %call10.i = call i32 @sem_post(ptr noundef nonnull %alarm9.i) #11
  br label %wake.exit

wake.exit:                                        ; preds = %if.then.i, %if.else.i, %if.then7.i
  %indvars.iv.next104 = add nuw nsw i64 %indvars.iv103, 1
  %lftr.wideiv = trunc i64 %indvars.iv.next104 to i32
  %exitcond106.not = icmp eq i32 %add, %lftr.wideiv
  br i1 %exitcond106.not, label %for.cond.cleanup27, label %for.body28, !llvm.loop !20
}

; Function Attrs: nounwind uwtable
define internal fastcc i64 @drain(i32 noundef %team, i32 noundef %me, i32 noundef %owner) unnamed_addr #0 {
entry:
  %tmp.i3.i = alloca i32, align 4
  %tmp2.i.i = alloca i32, align 4
  %tmp.i.i = alloca i32, align 4
  %tobool.not.i = icmp eq i32 %owner, 0
  %and.i.i = and i32 %team, 255
  %sub.i.i = tail call i32 @llvm.usub.sat.i32(i32 %owner, i32 1)
  %and.i.sink.i = add i32 %sub.i.i, %and.i.i
  %.sink.i = select i1 %tobool.not.i, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 98304), ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768)
  %idxprom2.i = zext i32 %and.i.sink.i to i64
  %arrayidx3.i = getelementptr inbounds nuw %struct.Share, ptr %.sink.i, i64 %idxprom2.i
  %conv = zext i32 %team to i64
  %0 = load atomic i64, ptr %arrayidx3.i monotonic, align 128
  %and.i.i72108 = and i64 %0, 8388607
  %shr.i.i109 = lshr i64 %0, 23
  %and.i3.i110 = and i64 %shr.i.i109, 8388607
  %cmp.i111 = icmp samesign ult i64 %and.i.i72108, %and.i3.i110
  %shr112 = lshr i64 %0, 47
  %cmp113 = icmp eq i64 %shr112, %conv
  %1 = and i1 %cmp113, %cmp.i111
  br i1 %1, label %while.body.lr.ph, label %cleanup39

while.body.lr.ph:                                 ; preds = %entry
  %cmp4 = icmp eq i32 %me, %owner
  %cond.v = select i1 %cmp4, i64 1, i64 -8388608
  %job7 = getelementptr inbounds nuw i8, ptr %arrayidx3.i, i64 8
  %tobool.not.i9.i = icmp ne i32 %owner, 0
  %unfinished115.i = getelementptr inbounds nuw i8, ptr %arrayidx3.i, i64 128
  %tobool13 = icmp eq i32 %me, 0
  %float_mode = getelementptr inbounds nuw i8, ptr %arrayidx3.i, i64 40
  %context = getelementptr inbounds nuw i8, ptr %arrayidx3.i, i64 16
  %base = getelementptr inbounds nuw i8, ptr %arrayidx3.i, i64 24
  %conv27 = zext i32 %me to i64
  br label %while.body

while.body:                                       ; preds = %while.body.lr.ph, %cleanup
  %2 = phi i64 [ %0, %while.body.lr.ph ], [ %13, %cleanup ]
  %ran.0114 = phi i64 [ 0, %while.body.lr.ph ], [ %ran.1, %cleanup ]
  %cond = add i64 %2, %cond.v
  %and = and i64 %cond, -70368744177665
  %3 = cmpxchg weak ptr %arrayidx3.i, i64 %2, i64 %and acquire monotonic, align 128
  %4 = extractvalue { i64, i1 } %3, 1
  br i1 %4, label %if.end, label %cleanup, !llvm.loop !21

if.end:                                           ; preds = %while.body
  %5 = and i64 %2, 70368744177664
  %tobool.not = icmp eq i64 %5, 0
  br i1 %tobool.not, label %if.end12, label %if.then10

if.then10:                                        ; preds = %if.end
  %call11 = call fastcc i64 @deal(i32 noundef %team, i32 noundef %owner, ptr noundef nonnull %job7)
  %6 = atomicrmw add ptr %unfinished115.i, i64 %call11 acq_rel, align 8
  %add16.i = sub i64 0, %call11
  %tobool17.i = icmp eq i64 %6, %add16.i
  %or.cond.not.not18.i = and i1 %tobool.not.i9.i, %tobool17.i
  br i1 %or.cond.not.not18.i, label %for.inc.i, label %if.end12

for.inc.i:                                        ; preds = %if.then10, %for.inc.i
  %rank.addr.019.i = phi i32 [ %div2.i.i, %for.inc.i ], [ %owner, %if.then10 ]
  %sub.i.i73 = add i32 %rank.addr.019.i, -1
  %div2.i.i = lshr i32 %sub.i.i73, 2
  %tobool.not.i.i = icmp ne i32 %div2.i.i, 0
  %sub.i.i.i = call i32 @llvm.usub.sat.i32(i32 %div2.i.i, i32 1)
  %and.i.sink.i.i = add nuw nsw i32 %sub.i.i.i, %and.i.i
  %.sink.i.i = select i1 %tobool.not.i.i, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), ptr getelementptr inbounds nuw (i8, ptr @pool, i64 98304)
  %idxprom2.i.i = zext nneg i32 %and.i.sink.i.i to i64
  %arrayidx3.i.i = getelementptr inbounds nuw %struct.Share, ptr %.sink.i.i, i64 %idxprom2.i.i
  %unfinished1.i = getelementptr inbounds nuw i8, ptr %arrayidx3.i.i, i64 128
  %7 = atomicrmw add ptr %unfinished1.i, i64 -1 acq_rel, align 8
  %tobool.i = icmp eq i64 %7, 1
  %or.cond.not.not.i = and i1 %tobool.i, %tobool.not.i.i
  br i1 %or.cond.not.not.i, label %for.inc.i, label %if.end12, !llvm.loop !22

if.end12:                                         ; preds = %for.inc.i, %if.then10, %if.end
  %tobool14 = icmp ne i64 %ran.0114, 0
  %or.cond = select i1 %tobool13, i1 true, i1 %tobool14
  br i1 %or.cond, label %if.end17, label %if.then15

if.then15:                                        ; preds = %if.end12
  %8 = load i64, ptr %float_mode, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i.i)
  %stmxcsr.i.i = load i32, ptr %tmp.i.i, align 4
  %and.i.i74 = and i32 %stmxcsr.i.i, -64
  %conv.i.i = zext i32 %and.i.i74 to i64
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i.i)
  %cmp.not.i = icmp eq i64 %8, %conv.i.i
  br i1 %cmp.not.i, label %if.end17, label %if.then.i

if.then.i:                                        ; preds = %if.then15
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.start.p0(ptr nonnull %tmp2.i.i)
  call void @llvm.x86.sse.stmxcsr(ptr nonnull %tmp.i3.i)
  %stmxcsr.i4.i = load i32, ptr %tmp.i3.i, align 4
  %and.i5.i = and i32 %stmxcsr.i4.i, 63
  %9 = trunc i64 %8 to i32
  %conv1.i.i = or i32 %and.i5.i, %9
  store i32 %conv1.i.i, ptr %tmp2.i.i, align 4
  call void @llvm.x86.sse.ldmxcsr(ptr nonnull %tmp2.i.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp.i3.i)
  call void @llvm.lifetime.end.p0(ptr nonnull %tmp2.i.i)
  br label %if.end17

if.end17:                                         ; preds = %if.then.i, %if.then15, %if.end12
  %10 = load ptr, ptr %job7, align 8
  %11 = load ptr, ptr %context, align 16
  %12 = load i64, ptr %base, align 8
  %shr.i = lshr i64 %cond, 23
  %cond25.v = select i1 %cmp4, i64 %2, i64 %shr.i
  %cond25 = and i64 %cond25.v, 8388607
  %add26 = add i64 %12, %cond25
  call void %10(ptr noundef %11, i64 noundef %add26, i64 noundef %conv27) #11
  %inc = add nsw i64 %ran.0114, 1
  br label %cleanup

cleanup:                                          ; preds = %while.body, %if.end17
  %ran.1 = phi i64 [ %inc, %if.end17 ], [ %ran.0114, %while.body ]
  %13 = load atomic i64, ptr %arrayidx3.i monotonic, align 128
  %and.i.i72 = and i64 %13, 8388607
  %shr.i.i = lshr i64 %13, 23
  %and.i3.i = and i64 %shr.i.i, 8388607
  %cmp.i = icmp samesign ult i64 %and.i.i72, %and.i3.i
  %shr = lshr i64 %13, 47
  %cmp = icmp eq i64 %shr, %conv
  %14 = and i1 %cmp, %cmp.i
  br i1 %14, label %while.body, label %while.end

while.end:                                        ; preds = %cleanup
  %tobool28.not = icmp eq i32 %me, 0
  %tobool31.not = icmp ult i32 %owner, 5
  %or.cond107 = and i1 %tobool28.not, %tobool31.not
  br i1 %or.cond107, label %cleanup39, label %if.end33

if.end33:                                         ; preds = %while.end
  %tobool34.not = icmp eq i64 %ran.1, 0
  br i1 %tobool34.not, label %cleanup39, label %if.then35

if.then35:                                        ; preds = %if.end33
  %sub.i78 = add i32 %owner, -1
  %div2.i79 = lshr i32 %sub.i78, 2
  %cond.i80 = select i1 %tobool.not.i, i32 0, i32 %div2.i79
  %sub37 = sub nsw i64 0, %ran.1
  %tobool.not.i9.i82 = icmp ne i32 %cond.i80, 0
  %sub.i.i10.i83 = call i32 @llvm.usub.sat.i32(i32 %cond.i80, i32 1)
  %and.i.sink.i11.i84 = add nuw nsw i32 %sub.i.i10.i83, %and.i.i
  %.sink.i12.i85 = select i1 %tobool.not.i9.i82, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), ptr getelementptr inbounds nuw (i8, ptr @pool, i64 98304)
  %idxprom2.i13.i86 = zext nneg i32 %and.i.sink.i11.i84 to i64
  %arrayidx3.i14.i87 = getelementptr inbounds nuw %struct.Share, ptr %.sink.i12.i85, i64 %idxprom2.i13.i86
  %unfinished115.i88 = getelementptr inbounds nuw i8, ptr %arrayidx3.i14.i87, i64 128
  %15 = atomicrmw add ptr %unfinished115.i88, i64 %sub37 acq_rel, align 8
  %tobool17.i90 = icmp eq i64 %15, %ran.1
  %or.cond.not.not18.i91 = and i1 %tobool.not.i9.i82, %tobool17.i90
  br i1 %or.cond.not.not18.i91, label %for.inc.i92, label %cleanup39

for.inc.i92:                                      ; preds = %if.then35, %for.inc.i92
  %rank.addr.019.i93 = phi i32 [ %div2.i.i95, %for.inc.i92 ], [ %div2.i79, %if.then35 ]
  %sub.i.i94 = add nsw i32 %rank.addr.019.i93, -1
  %div2.i.i95 = lshr i32 %sub.i.i94, 2
  %tobool.not.i.i96 = icmp ne i32 %div2.i.i95, 0
  %sub.i.i.i97 = call i32 @llvm.usub.sat.i32(i32 %div2.i.i95, i32 1)
  %and.i.sink.i.i98 = add nuw nsw i32 %sub.i.i.i97, %and.i.i
  %.sink.i.i99 = select i1 %tobool.not.i.i96, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), ptr getelementptr inbounds nuw (i8, ptr @pool, i64 98304)
  %idxprom2.i.i100 = zext nneg i32 %and.i.sink.i.i98 to i64
  %arrayidx3.i.i101 = getelementptr inbounds nuw %struct.Share, ptr %.sink.i.i99, i64 %idxprom2.i.i100
  %unfinished1.i102 = getelementptr inbounds nuw i8, ptr %arrayidx3.i.i101, i64 128
  %16 = atomicrmw add ptr %unfinished1.i102, i64 -1 acq_rel, align 8
  %tobool.i103 = icmp eq i64 %16, 1
  %or.cond.not.not.i104 = and i1 %tobool.i103, %tobool.not.i.i96
  br i1 %or.cond.not.not.i104, label %for.inc.i92, label %cleanup39, !llvm.loop !22

cleanup39:                                        ; preds = %for.inc.i92, %entry, %while.end, %if.then35, %if.end33
  %retval.0 = phi i64 [ %ran.1, %while.end ], [ 0, %if.end33 ], [ 0, %if.then35 ], [ 0, %entry ], [ 0, %for.inc.i92 ]
  ret i64 %retval.0
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #10

; Function Attrs: nounwind
declare i32 @sem_init(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i32 @sigfillset(ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i32 @pthread_sigmask(i32 noundef, ptr noundef, ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i32 @pthread_create(ptr noundef, ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @serve(ptr noundef %argument) #0 {
entry:
  %time.i16.i = alloca %struct.timespec, align 8
  %time.i.i = alloca %struct.timespec, align 8
  %0 = ptrtoint ptr %argument to i64
  %conv = trunc i64 %0 to i32
  %idxprom = and i64 %0, 4294967295
  %arrayidx = getelementptr inbounds nuw %struct.Worker, ptr @pool, i64 %idxprom
  %arrayidx2 = getelementptr inbounds nuw %struct.Share, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %idxprom
  %tv_nsec.i.i = getelementptr inbounds nuw i8, ptr %time.i.i, i64 8
  %tv_nsec.i19.i = getelementptr inbounds nuw i8, ptr %time.i16.i, i64 8
  %add = add i32 %conv, 1
  %alarm = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  br label %for.cond3

for.cond3:                                        ; preds = %for.cond3.backedge, %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %time.i.i) #11
  %call.i.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %time.i.i) #11
  %1 = load i64, ptr %time.i.i, align 8
  %2 = load i64, ptr %tv_nsec.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %time.i.i) #11
  %3 = load atomic i64, ptr %arrayidx2 monotonic, align 128
  %and.i.i25.i = and i64 %3, 8388607
  %shr.i.i26.i = lshr i64 %3, 23
  %and.i3.i27.i = and i64 %shr.i.i26.i, 8388607
  %cmp.i28.i = icmp samesign ult i64 %and.i.i25.i, %and.i3.i27.i
  br i1 %cmp.i28.i, label %await_job.exit, label %if.end.i

if.end.i:                                         ; preds = %for.cond3, %for.inc.i
  %turn.029.i = phi i64 [ %inc.i, %for.inc.i ], [ 1, %for.cond3 ]
  call void @llvm.x86.sse2.pause()
  %rem.i.i = and i64 %turn.029.i, 511
  %cmp.i14.i = icmp eq i64 %rem.i.i, 0
  br i1 %cmp.i14.i, label %if.then.i.i, label %spin.exit.i

if.then.i.i:                                      ; preds = %if.end.i
  %call.i15.i = call i32 @sched_yield() #11
  br label %spin.exit.i

spin.exit.i:                                      ; preds = %if.then.i.i, %if.end.i
  %rem.i = and i64 %turn.029.i, 127
  %cmp.i = icmp eq i64 %rem.i, 0
  br i1 %cmp.i, label %land.lhs.true.i, label %for.inc.i

land.lhs.true.i:                                  ; preds = %spin.exit.i
  call void @llvm.lifetime.start.p0(ptr nonnull %time.i16.i) #11
  %call.i17.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %time.i16.i) #11
  %4 = load i64, ptr %time.i16.i, align 8
  %5 = load i64, ptr %tv_nsec.i19.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %time.i16.i) #11
  %reass.add.i = sub i64 %4, %1
  %reass.mul.i = mul i64 %reass.add.i, 1000000000
  %add.i20.i = sub i64 %5, %2
  %sub.i = add i64 %add.i20.i, %reass.mul.i
  %cmp5.i = icmp sgt i64 %sub.i, 300000
  br i1 %cmp5.i, label %for.cond.cleanup, label %for.inc.i

for.inc.i:                                        ; preds = %land.lhs.true.i, %spin.exit.i
  %inc.i = add i64 %turn.029.i, 1
  %6 = load atomic i64, ptr %arrayidx2 monotonic, align 128
  %and.i.i.i = and i64 %6, 8388607
  %shr.i.i.i = lshr i64 %6, 23
  %and.i3.i.i = and i64 %shr.i.i.i, 8388607
  %cmp.i.i = icmp samesign ult i64 %and.i.i.i, %and.i3.i.i
  br i1 %cmp.i.i, label %await_job.exit, label %if.end.i, !llvm.loop !23

await_job.exit:                                   ; preds = %for.inc.i, %for.cond3
  %.lcssa.i = phi i64 [ %3, %for.cond3 ], [ %6, %for.inc.i ]
  %shr.i = lshr i64 %.lcssa.i, 47
  %conv.i = trunc nuw nsw i64 %shr.i to i32
  %tobool.not = icmp eq i64 %shr.i, 0
  br i1 %tobool.not, label %for.cond.cleanup, label %for.body

for.cond.cleanup:                                 ; preds = %land.lhs.true.i, %await_job.exit
  store atomic i8 1, ptr %arrayidx seq_cst, align 128
  %7 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 163840) seq_cst, align 128, !range !8, !noundef !9
  %loadedv = trunc nuw i8 %7 to i1
  br i1 %loadedv, label %if.then, label %if.end

for.body:                                         ; preds = %await_job.exit
  %and.i = and i32 %conv.i, 255
  %sub = sub i32 %add, %and.i
  %shr.i.i = lshr i32 %conv.i, 8
  %call1.i = call fastcc i64 @drain(i32 noundef range(i32 1, 0) %conv.i, i32 noundef %sub, i32 noundef %sub)
  %cmp23.i = icmp ugt i64 %.lcssa.i, 72057594037927935
  br i1 %cmp23.i, label %for.body.i, label %for.cond3.backedge

for.body.i:                                       ; preds = %for.body, %for.body.i
  %away.024.i = phi i32 [ %add7.i, %for.body.i ], [ 1, %for.body ]
  %add.i = add i32 %away.024.i, %sub
  %cmp2.i = icmp ult i32 %add.i, %shr.i.i
  %sub.i18 = select i1 %cmp2.i, i32 0, i32 %shr.i.i
  %cond.i = sub nuw i32 %add.i, %sub.i18
  %call5.i = call fastcc i64 @drain(i32 noundef range(i32 1, 0) %conv.i, i32 noundef %sub, i32 noundef %cond.i)
  %add6.i = add nuw nsw i32 %away.024.i, 1
  %div22.i = lshr i32 %add6.i, 1
  %add7.i = add nuw nsw i32 %div22.i, %away.024.i
  %cmp.i19 = icmp samesign ult i32 %add7.i, %shr.i.i
  br i1 %cmp.i19, label %for.body.i, label %for.cond3.backedge, !llvm.loop !24

for.cond3.backedge:                               ; preds = %for.body, %for.body.i, %if.end9
  br label %for.cond3, !llvm.loop !25

if.then:                                          ; preds = %for.cond.cleanup
  ret ptr null

if.end:                                           ; preds = %for.cond.cleanup
  %8 = load atomic i64, ptr %arrayidx2 seq_cst, align 128
  %and.i.i = and i64 %8, 8388607
  %shr.i.i20 = lshr i64 %8, 23
  %and.i3.i = and i64 %shr.i.i20, 8388607
  %cmp.i21 = icmp samesign ult i64 %and.i.i, %and.i3.i
  br i1 %cmp.i21, label %if.end9, label %if.then7

if.then7:                                         ; preds = %if.end
  %call8 = call i32 @sem_wait(ptr noundef nonnull %alarm) #11
  br label %if.end9

if.end9:                                          ; preds = %if.then7, %if.end
  store atomic i8 0, ptr %arrayidx monotonic, align 128
  br label %for.cond3.backedge
}

declare i32 @sem_wait(ptr noundef) local_unnamed_addr #7

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare void @llvm.x86.sse.ldmxcsr(ptr) #11

; Function Attrs: nounwind
declare void @llvm.x86.sse2.pause() #11

; Function Attrs: nounwind
declare i32 @sched_yield() local_unnamed_addr #6

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #12

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.usub.sat.i32(i32, i32) #12

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i32 @llvm.umin.i32(i32, i32) #12

attributes #0 = { nounwind uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nofree norecurse nounwind memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #3 = { mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #4 = { mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "min-legal-vector-width"="0" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #5 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #6 = { nounwind "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #7 = { "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #8 = { nounwind memory(argmem: write) }
attributes #9 = { mustprogress nofree nosync nounwind willreturn memory(none) "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="x86-64" "target-features"="+cmov,+cx8,+fxsr,+mmx,+sse,+sse2,+x87" "tune-cpu"="generic" }
attributes #10 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #11 = { nounwind }
attributes #12 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #13 = { nounwind willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = distinct !{!3, !4, !5}
!4 = !{!"llvm.loop.mustprogress"}
!5 = !{!"llvm.loop.unroll.disable"}
!6 = distinct !{!6, !4, !5}
!7 = distinct !{!7, !4, !5}
!8 = !{i8 0, i8 2}
!9 = !{}
!10 = distinct !{!10, !4, !5}
!11 = distinct !{!11, !4, !5}
!12 = distinct !{!12, !4, !5}
!13 = distinct !{!13, !4, !5}
!14 = distinct !{!14, !4, !5}
!15 = distinct !{!15, !4, !5}
!16 = distinct !{!16, !4, !5}
!17 = distinct !{!17, !4, !5}
!18 = distinct !{!18, !4, !5}
!19 = distinct !{!19, !4, !5}
!20 = distinct !{!20, !4, !5}
!21 = distinct !{!21, !4, !5}
!22 = distinct !{!22, !5}
!23 = distinct !{!23, !5}
!24 = distinct !{!24, !4, !5}
!25 = distinct !{!25, !5}
