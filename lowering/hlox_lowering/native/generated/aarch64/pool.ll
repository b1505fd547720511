; Made by `make native` from pool.c. Do not edit. 69978384617596a5
; ModuleID = 'lowering/hlox_lowering/native/pool.c'
source_filename = "lowering/hlox_lowering/native/pool.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

%struct.anon = type { [256 x %struct.Share], [256 x %struct.Worker], i64, [120 x i8], i8, [127 x i8], i8, i64, [112 x i8] }
%struct.Share = type { i64, %struct.Job, [88 x i8] }
%struct.Job = type { ptr, ptr, i64, i64 }
%struct.Worker = type { i8, i64, %union.sem_t, [80 x i8] }
%union.sem_t = type { i64, [24 x i8] }
%struct.__sigset_t = type { [16 x i64] }
%struct.timespec = type { i64, i64 }

@thread_limit = internal unnamed_addr global i64 256, align 8
@pool = internal global %struct.anon zeroinitializer, align 128

; Function Attrs: nounwind uwtable
define void @hlox_parallel(ptr noundef %task, ptr noundef %context, i64 noundef %count, i64 noundef %threads) local_unnamed_addr #0 {
entry:
  %all.i = alloca %struct.__sigset_t, align 8
  %before.i = alloca %struct.__sigset_t, align 8
  %0 = load atomic i64, ptr @thread_limit monotonic, align 8
  %cond.i = tail call noundef i64 @llvm.smin.i64(i64 %threads, i64 %0)
  %cond.i29 = tail call noundef i64 @llvm.smin.i64(i64 %cond.i, i64 %count)
  %cmp = icmp slt i64 %cond.i29, 2
  br i1 %cmp, label %if.then, label %lor.lhs.false

lor.lhs.false:                                    ; preds = %entry
  %1 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65664), i8 1 acquire, align 128
  %loadedv = trunc i8 %1 to i1
  br i1 %loadedv, label %if.then, label %if.end

if.then:                                          ; preds = %lor.lhs.false, %entry
  %cmp337 = icmp sgt i64 %count, 0
  br i1 %cmp337, label %for.body, label %cleanup

for.body:                                         ; preds = %if.then, %for.body
  %index.038 = phi i64 [ %inc, %for.body ], [ 0, %if.then ]
  tail call void %task(ptr noundef %context, i64 noundef %index.038, i64 noundef 0) #9
  %inc = add nuw nsw i64 %index.038, 1
  %exitcond.not = icmp eq i64 %inc, %count
  br i1 %exitcond.not, label %cleanup, label %for.body, !llvm.loop !4

if.end:                                           ; preds = %lor.lhs.false
  %2 = load i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65800), align 8
  %add17.i = add i64 %2, 1
  %cmp18.i = icmp ult i64 %add17.i, %cond.i29
  br i1 %cmp18.i, label %for.body.i, label %grow.exit

for.body.i:                                       ; preds = %if.end, %for.inc.i
  %add19.i = phi i64 [ %add.i, %for.inc.i ], [ %add17.i, %if.end ]
  %arrayidx.i = getelementptr inbounds nuw %struct.Worker, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %add19.i
  %alarm.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %call.i = call i32 @sem_init(ptr noundef nonnull %alarm.i, i32 noundef 0, i32 noundef 0) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %all.i) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %before.i) #9
  %call1.i = call i32 @sigfillset(ptr noundef nonnull %all.i) #9
  %call2.i = call i32 @pthread_sigmask(i32 noundef 2, ptr noundef nonnull %all.i, ptr noundef nonnull %before.i) #9
  %thread.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 8
  %3 = inttoptr i64 %add19.i to ptr
  %call3.i = call i32 @pthread_create(ptr noundef nonnull %thread.i, ptr noundef null, ptr noundef nonnull @serve, ptr noundef %3) #9
  %call4.i = call i32 @pthread_sigmask(i32 noundef 2, ptr noundef nonnull %before.i, ptr noundef null) #9
  %tobool.not.i = icmp eq i32 %call3.i, 0
  call void @llvm.lifetime.end.p0(ptr nonnull %before.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %all.i) #9
  br i1 %tobool.not.i, label %for.inc.i, label %grow.exit

for.inc.i:                                        ; preds = %for.body.i
  %4 = load i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65800), align 8
  %inc.i = add i64 %4, 1
  store i64 %inc.i, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65800), align 8
  %add.i = add i64 %4, 2
  %cmp.i = icmp ult i64 %add.i, %cond.i29
  br i1 %cmp.i, label %for.body.i, label %grow.exit, !llvm.loop !7

grow.exit:                                        ; preds = %for.body.i, %for.inc.i, %if.end
  %5 = phi i64 [ %cond.i29, %if.end ], [ %add19.i, %for.body.i ], [ %cond.i29, %for.inc.i ]
  %6 = call i64 @llvm.read_volatile_register.i64(metadata !8)
  %cmp1035 = icmp sgt i64 %count, 0
  br i1 %cmp1035, label %for.body11.lr.ph, label %for.end16

for.body11.lr.ph:                                 ; preds = %grow.exit
  %tobool.not21.i = icmp eq i64 %5, 0
  %shl1.i = shl i64 %5, 48
  br label %for.body11

for.body11:                                       ; preds = %for.body11.lr.ph, %run.exit
  %job.sroa.5.036 = phi i64 [ 0, %for.body11.lr.ph ], [ %add, %run.exit ]
  %sub = sub nsw i64 %count, %job.sroa.5.036
  %cond.i30 = call noundef i64 @llvm.smin.i64(i64 %sub, i64 16777215)
  store atomic i64 %cond.i30, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65536) monotonic, align 128
  br i1 %tobool.not21.i, label %for.cond.cleanup.i, label %for.body.i31

for.cond.cleanup.i:                               ; preds = %for.body.i31, %for.body11
  call fastcc void @work(i64 noundef 0, i64 noundef %5)
  %7 = load atomic i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65536) acquire, align 128
  %tobool8.not24.i = icmp eq i64 %7, 0
  br i1 %tobool8.not24.i, label %run.exit, label %for.body10.i

for.body.i31:                                     ; preds = %for.body11, %for.body.i31
  %worker.023.i = phi i64 [ %dec.i, %for.body.i31 ], [ %5, %for.body11 ]
  %end.022.i = phi i64 [ %div.i, %for.body.i31 ], [ %cond.i30, %for.body11 ]
  %dec.i = add i64 %worker.023.i, -1
  %mul.i = mul i64 %dec.i, %cond.i30
  %div.i = udiv i64 %mul.i, %5
  %shl.i = shl i64 %end.022.i, 24
  %8 = or i64 %shl.i, %shl1.i
  %or2.i = or i64 %8, %div.i
  %arrayidx.i32 = getelementptr inbounds nuw %struct.Share, ptr @pool, i64 %dec.i
  %job3.i = getelementptr inbounds nuw i8, ptr %arrayidx.i32, i64 8
  store ptr %task, ptr %job3.i, align 8
  %byval-temp.sroa.4.0.job3.i.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx.i32, i64 16
  store ptr %context, ptr %byval-temp.sroa.4.0.job3.i.sroa_idx, align 16
  %byval-temp.sroa.5.0.job3.i.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx.i32, i64 24
  store i64 %job.sroa.5.036, ptr %byval-temp.sroa.5.0.job3.i.sroa_idx, align 8
  %byval-temp.sroa.6.0.job3.i.sroa_idx = getelementptr inbounds nuw i8, ptr %arrayidx.i32, i64 32
  store i64 %6, ptr %byval-temp.sroa.6.0.job3.i.sroa_idx, align 32
  store atomic i64 %or2.i, ptr %arrayidx.i32 release, align 128
  %tobool.not.i33 = icmp eq i64 %dec.i, 0
  br i1 %tobool.not.i33, label %for.cond.cleanup.i, label %for.body.i31, !llvm.loop !9

for.body10.i:                                     ; preds = %for.cond.cleanup.i, %spin.exit.i
  %turn.025.i = phi i64 [ %inc.i34, %spin.exit.i ], [ 1, %for.cond.cleanup.i ]
  %inc.i34 = add i64 %turn.025.i, 1
  call void @llvm.aarch64.isb(i32 15)
  %rem.i.i = and i64 %turn.025.i, 511
  %cmp.i.i = icmp eq i64 %rem.i.i, 0
  br i1 %cmp.i.i, label %if.then.i.i, label %spin.exit.i

if.then.i.i:                                      ; preds = %for.body10.i
  %call.i.i = call i32 @sched_yield() #9
  br label %spin.exit.i

spin.exit.i:                                      ; preds = %if.then.i.i, %for.body10.i
  %9 = load atomic i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65536) acquire, align 128
  %tobool8.not.i = icmp eq i64 %9, 0
  br i1 %tobool8.not.i, label %run.exit, label %for.body10.i, !llvm.loop !10

run.exit:                                         ; preds = %spin.exit.i, %for.cond.cleanup.i
  %add = add nuw nsw i64 %job.sroa.5.036, 16777215
  %cmp10 = icmp slt i64 %add, %count
  br i1 %cmp10, label %for.body11, label %for.end16, !llvm.loop !11

for.end16:                                        ; preds = %run.exit, %grow.exit
  store atomic i8 0, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65664) release, align 128
  br label %cleanup

cleanup:                                          ; preds = %for.body, %if.then, %for.end16
  ret void
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define void @hlox_pool_set_limit(i64 noundef %threads) local_unnamed_addr #2 {
entry:
  %cond.i = tail call noundef i64 @llvm.smin.i64(i64 %threads, i64 256)
  store atomic i64 %cond.i, ptr @thread_limit monotonic, align 8
  ret void
}

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable
define void @hlox_pool_forget() local_unnamed_addr #3 {
entry:
  tail call void @llvm.memset.p0.i64(ptr noundef nonnull align 128 dereferenceable(65920) @pool, i8 0, i64 65920, i1 false)
  ret void
}

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: write)
declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #4

; Function Attrs: nounwind uwtable
define void @hlox_pool_stop() local_unnamed_addr #0 {
entry:
  %0 = atomicrmw xchg ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65664), i8 1 acquire, align 128
  %loadedv = trunc i8 %0 to i1
  br i1 %loadedv, label %for.end, label %if.end

if.end:                                           ; preds = %entry
  store atomic i8 1, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65792) seq_cst, align 128
  %1 = load i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65800), align 8
  %cmp.not7 = icmp eq i64 %1, 0
  br i1 %cmp.not7, label %for.end, label %for.body

for.body:                                         ; preds = %if.end, %for.body
  %number.08 = phi i64 [ %inc, %for.body ], [ 1, %if.end ]
  %arrayidx = getelementptr inbounds nuw %struct.Worker, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %number.08
  %alarm = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  %call = tail call i32 @sem_post(ptr noundef nonnull %alarm) #9
  %thread = getelementptr inbounds nuw i8, ptr %arrayidx, i64 8
  %2 = load i64, ptr %thread, align 8
  %call3 = tail call i32 @pthread_join(i64 noundef %2, ptr noundef null) #9
  %inc = add i64 %number.08, 1
  %3 = load i64, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65800), align 8
  %cmp.not = icmp ugt i64 %inc, %3
  br i1 %cmp.not, label %for.end, label %for.body, !llvm.loop !12

for.end:                                          ; preds = %for.body, %if.end, %entry
  ret void
}

; Function Attrs: nounwind
declare i32 @sem_post(ptr noundef) local_unnamed_addr #5

declare i32 @pthread_join(i64 noundef, ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i32 @sem_init(ptr noundef, i32 noundef, i32 noundef) local_unnamed_addr #5

; Function Attrs: nounwind
declare i32 @sigfillset(ptr noundef) local_unnamed_addr #5

; Function Attrs: nounwind
declare i32 @pthread_sigmask(i32 noundef, ptr noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: nounwind
declare i32 @pthread_create(ptr noundef, ptr noundef, ptr noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: nounwind uwtable
define internal noalias noundef ptr @serve(ptr noundef %number) #0 {
entry:
  %time.i16.i = alloca %struct.timespec, align 8
  %time.i.i = alloca %struct.timespec, align 8
  %0 = ptrtoint ptr %number to i64
  %arrayidx = getelementptr inbounds nuw %struct.Worker, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %0
  %tv_nsec.i.i = getelementptr inbounds nuw i8, ptr %time.i.i, i64 8
  %arrayidx.i = getelementptr inbounds nuw %struct.Share, ptr @pool, i64 %0
  %tv_nsec.i19.i = getelementptr inbounds nuw i8, ptr %time.i16.i, i64 8
  %alarm = getelementptr inbounds nuw i8, ptr %arrayidx, i64 16
  br label %for.cond1

for.cond1:                                        ; preds = %for.cond1.backedge, %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %time.i.i) #9
  %call.i.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %time.i.i) #9
  %1 = load i64, ptr %time.i.i, align 8
  %2 = load i64, ptr %tv_nsec.i.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %time.i.i) #9
  %3 = load atomic i64, ptr %arrayidx.i monotonic, align 128
  %and.i.i24.i = and i64 %3, 16777215
  %shr.i.i25.i = lshr i64 %3, 24
  %and.i6.i26.i = and i64 %shr.i.i25.i, 16777215
  %cmp.i27.i = icmp samesign ult i64 %and.i.i24.i, %and.i6.i26.i
  %shr.i7.i28.i = lshr i64 %3, 48
  %cmp3.i29.i = icmp ugt i64 %shr.i7.i28.i, %0
  %4 = and i1 %cmp3.i29.i, %cmp.i27.i
  br i1 %4, label %for.body, label %if.end.i

if.end.i:                                         ; preds = %for.cond1, %for.inc.i
  %turn.030.i = phi i64 [ %inc.i, %for.inc.i ], [ 1, %for.cond1 ]
  call void @llvm.aarch64.isb(i32 15)
  %rem.i.i = and i64 %turn.030.i, 511
  %cmp.i14.i = icmp eq i64 %rem.i.i, 0
  br i1 %cmp.i14.i, label %if.then.i.i, label %spin.exit.i

if.then.i.i:                                      ; preds = %if.end.i
  %call.i15.i = call i32 @sched_yield() #9
  br label %spin.exit.i

spin.exit.i:                                      ; preds = %if.then.i.i, %if.end.i
  %rem.i = and i64 %turn.030.i, 127
  %cmp.i = icmp eq i64 %rem.i, 0
  br i1 %cmp.i, label %land.lhs.true.i, label %for.inc.i

land.lhs.true.i:                                  ; preds = %spin.exit.i
  call void @llvm.lifetime.start.p0(ptr nonnull %time.i16.i) #9
  %call.i17.i = call i32 @clock_gettime(i32 noundef 1, ptr noundef nonnull %time.i16.i) #9
  %5 = load i64, ptr %time.i16.i, align 8
  %6 = load i64, ptr %tv_nsec.i19.i, align 8
  call void @llvm.lifetime.end.p0(ptr nonnull %time.i16.i) #9
  %reass.add.i = sub i64 %5, %1
  %reass.mul.i = mul i64 %reass.add.i, 1000000000
  %add.i20.i = sub i64 %6, %2
  %sub.i = add i64 %add.i20.i, %reass.mul.i
  %cmp5.i = icmp sgt i64 %sub.i, 300000
  br i1 %cmp5.i, label %for.cond.cleanup, label %for.inc.i

for.inc.i:                                        ; preds = %land.lhs.true.i, %spin.exit.i
  %inc.i = add i64 %turn.030.i, 1
  %7 = load atomic i64, ptr %arrayidx.i monotonic, align 128
  %and.i.i.i = and i64 %7, 16777215
  %shr.i.i.i = lshr i64 %7, 24
  %and.i6.i.i = and i64 %shr.i.i.i, 16777215
  %cmp.i.i = icmp samesign ult i64 %and.i.i.i, %and.i6.i.i
  %shr.i7.i.i = lshr i64 %7, 48
  %cmp3.i.i = icmp ugt i64 %shr.i7.i.i, %0
  %8 = and i1 %cmp3.i.i, %cmp.i.i
  br i1 %8, label %for.body, label %if.end.i, !llvm.loop !13

for.cond.cleanup:                                 ; preds = %land.lhs.true.i
  store atomic i8 1, ptr %arrayidx seq_cst, align 128
  %9 = load atomic i8, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65792) seq_cst, align 128, !range !14, !noundef !15
  %loadedv = trunc nuw i8 %9 to i1
  br i1 %loadedv, label %if.then, label %if.end

for.body:                                         ; preds = %for.inc.i, %for.cond1
  %retval.1.ph.i.ph = phi i64 [ %shr.i7.i28.i, %for.cond1 ], [ %shr.i7.i.i, %for.inc.i ]
  call fastcc void @work(i64 noundef %0, i64 noundef %retval.1.ph.i.ph)
  br label %for.cond1.backedge

for.cond1.backedge:                               ; preds = %for.body, %if.end7
  br label %for.cond1, !llvm.loop !16

if.then:                                          ; preds = %for.cond.cleanup
  ret ptr null

if.end:                                           ; preds = %for.cond.cleanup
  %10 = load atomic i64, ptr %arrayidx.i seq_cst, align 128
  %and.i.i = and i64 %10, 16777215
  %shr.i.i = lshr i64 %10, 24
  %and.i6.i = and i64 %shr.i.i, 16777215
  %cmp.i16 = icmp samesign ult i64 %and.i.i, %and.i6.i
  %shr.i7.i = lshr i64 %10, 48
  %cmp3.i = icmp ugt i64 %shr.i7.i, %0
  %11 = and i1 %cmp3.i, %cmp.i16
  br i1 %11, label %if.end7, label %if.then5

if.then5:                                         ; preds = %if.end
  %call6 = call i32 @sem_wait(ptr noundef nonnull %alarm) #9
  br label %if.end7

if.end7:                                          ; preds = %if.then5, %if.end
  store atomic i8 0, ptr %arrayidx monotonic, align 128
  br label %for.cond1.backedge
}

; Function Attrs: nounwind uwtable
define internal fastcc void @work(i64 noundef %me, i64 noundef %workers) unnamed_addr #0 {
entry:
  fence seq_cst
  %mul = shl i64 %me, 1
  %add = or disjoint i64 %mul, 1
  %cmp.i = icmp ult i64 %add, %workers
  br i1 %cmp.i, label %land.lhs.true.i, label %wake.exit

land.lhs.true.i:                                  ; preds = %entry
  %arrayidx.i = getelementptr inbounds nuw %struct.Worker, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %add
  %0 = load atomic i8, ptr %arrayidx.i seq_cst, align 128, !range !14, !noundef !15
  %loadedv.i = trunc nuw i8 %0 to i1
  br i1 %loadedv.i, label %if.then.i, label %wake.exit

if.then.i:                                        ; preds = %land.lhs.true.i
  store atomic i8 0, ptr %arrayidx.i seq_cst, align 128
  %alarm.i = getelementptr inbounds nuw i8, ptr %arrayidx.i, i64 16
  %call.i = tail call i32 @sem_post(ptr noundef nonnull %alarm.i) #9
  br label %wake.exit

wake.exit:                                        ; preds = %entry, %land.lhs.true.i, %if.then.i
  %add2 = add i64 %mul, 2
  %cmp.i15 = icmp ult i64 %add2, %workers
  br i1 %cmp.i15, label %land.lhs.true.i16, label %wake.exit22

land.lhs.true.i16:                                ; preds = %wake.exit
  %arrayidx.i17 = getelementptr inbounds nuw %struct.Worker, ptr getelementptr inbounds nuw (i8, ptr @pool, i64 32768), i64 %add2
  %1 = load atomic i8, ptr %arrayidx.i17 seq_cst, align 128, !range !14, !noundef !15
  %loadedv.i18 = trunc nuw i8 %1 to i1
  br i1 %loadedv.i18, label %if.then.i19, label %wake.exit22

if.then.i19:                                      ; preds = %land.lhs.true.i16
  store atomic i8 0, ptr %arrayidx.i17 seq_cst, align 128
  %alarm.i20 = getelementptr inbounds nuw i8, ptr %arrayidx.i17, i64 16
  %call.i21 = tail call i32 @sem_post(ptr noundef nonnull %alarm.i20) #9
  br label %wake.exit22

wake.exit22:                                      ; preds = %wake.exit, %land.lhs.true.i16, %if.then.i19
  %tobool.i = icmp eq i64 %me, 0
  br label %do.body

do.body:                                          ; preds = %drain.exit, %wake.exit22
  %owner.0 = phi i64 [ %me, %wake.exit22 ], [ %cond, %drain.exit ]
  %arrayidx.i23 = getelementptr inbounds nuw %struct.Share, ptr @pool, i64 %owner.0
  %2 = load atomic i64, ptr %arrayidx.i23 monotonic, align 128
  %and.i.i40.i = and i64 %2, 16777215
  %shr.i.i41.i = lshr i64 %2, 24
  %and.i6.i42.i = and i64 %shr.i.i41.i, 16777215
  %cmp.i43.i = icmp samesign ult i64 %and.i.i40.i, %and.i6.i42.i
  %shr.i7.i44.i = lshr i64 %2, 48
  %cmp3.i45.i = icmp ult i64 %me, %shr.i7.i44.i
  %3 = and i1 %cmp3.i45.i, %cmp.i43.i
  br i1 %3, label %while.body.lr.ph.i, label %drain.exit

while.body.lr.ph.i:                               ; preds = %do.body
  %cmp.i24 = icmp eq i64 %me, %owner.0
  %cond.v.i = select i1 %cmp.i24, i64 1, i64 -16777216
  %job3.i = getelementptr inbounds nuw i8, ptr %arrayidx.i23, i64 8
  %float_mode.i = getelementptr inbounds nuw i8, ptr %arrayidx.i23, i64 32
  %context.i = getelementptr inbounds nuw i8, ptr %arrayidx.i23, i64 16
  %base.i = getelementptr inbounds nuw i8, ptr %arrayidx.i23, i64 24
  br label %while.body.i

while.body.i:                                     ; preds = %if.end15.i, %while.body.lr.ph.i
  %4 = phi i64 [ %2, %while.body.lr.ph.i ], [ %12, %if.end15.i ]
  %ran.046.i = phi i64 [ 0, %while.body.lr.ph.i ], [ %ran.1.i, %if.end15.i ]
  %cond.i = add i64 %4, %cond.v.i
  %5 = cmpxchg weak ptr %arrayidx.i23, i64 %4, i64 %cond.i acquire monotonic, align 128
  %6 = extractvalue { i64, i1 } %5, 1
  br i1 %6, label %if.then.i25, label %if.end15.i

if.then.i25:                                      ; preds = %while.body.i
  %tobool4.i = icmp ne i64 %ran.046.i, 0
  %or.cond.i = select i1 %tobool.i, i1 true, i1 %tobool4.i
  br i1 %or.cond.i, label %if.end.i, label %if.then5.i

if.then5.i:                                       ; preds = %if.then.i25
  %7 = load i64, ptr %float_mode.i, align 32
  %8 = tail call i64 @llvm.read_volatile_register.i64(metadata !8)
  %cmp.not.i.i = icmp eq i64 %8, %7
  br i1 %cmp.not.i.i, label %if.end.i, label %if.then.i.i

if.then.i.i:                                      ; preds = %if.then5.i
  tail call void @llvm.write_register.i64(metadata !8, i64 %7)
  br label %if.end.i

if.end.i:                                         ; preds = %if.then.i.i, %if.then5.i, %if.then.i25
  %9 = load ptr, ptr %job3.i, align 8
  %10 = load ptr, ptr %context.i, align 16
  %11 = load i64, ptr %base.i, align 8
  %shr.i.i = lshr i64 %cond.i, 24
  %cond13.v.i = select i1 %cmp.i24, i64 %4, i64 %shr.i.i
  %cond13.i = and i64 %cond13.v.i, 16777215
  %add14.i = add i64 %11, %cond13.i
  tail call void %9(ptr noundef %10, i64 noundef %add14.i, i64 noundef %me) #9
  %inc.i = add i64 %ran.046.i, 1
  br label %if.end15.i

if.end15.i:                                       ; preds = %if.end.i, %while.body.i
  %ran.1.i = phi i64 [ %inc.i, %if.end.i ], [ %ran.046.i, %while.body.i ]
  %12 = load atomic i64, ptr %arrayidx.i23 monotonic, align 128
  %and.i.i.i = and i64 %12, 16777215
  %shr.i.i.i = lshr i64 %12, 24
  %and.i6.i.i = and i64 %shr.i.i.i, 16777215
  %cmp.i.i = icmp samesign ult i64 %and.i.i.i, %and.i6.i.i
  %shr.i7.i.i = lshr i64 %12, 48
  %cmp3.i.i = icmp ult i64 %me, %shr.i7.i.i
  %13 = and i1 %cmp3.i.i, %cmp.i.i
  br i1 %13, label %while.body.i, label %while.end.i, !llvm.loop !17

while.end.i:                                      ; preds = %if.end15.i
  %tobool16.not.i = icmp eq i64 %ran.1.i, 0
  br i1 %tobool16.not.i, label %drain.exit, label %if.then17.i

if.then17.i:                                      ; preds = %while.end.i
  %14 = atomicrmw sub ptr getelementptr inbounds nuw (i8, ptr @pool, i64 65536), i64 %ran.1.i release, align 128
  br label %drain.exit

drain.exit:                                       ; preds = %do.body, %while.end.i, %if.then17.i
  %add3 = add i64 %owner.0, 1
  %cmp = icmp ult i64 %add3, %workers
  %cond = select i1 %cmp, i64 %add3, i64 0
  %cmp5.not = icmp eq i64 %cond, %me
  br i1 %cmp5.not, label %do.end, label %do.body, !llvm.loop !18

do.end:                                           ; preds = %drain.exit
  ret void
}

declare i32 @sem_wait(ptr noundef) local_unnamed_addr #6

; Function Attrs: nounwind
declare i32 @clock_gettime(i32 noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nofree nounwind willreturn
declare void @llvm.aarch64.isb(i32) #7

; Function Attrs: nounwind
declare i32 @sched_yield() local_unnamed_addr #5

; Function Attrs: nocallback nounwind
declare void @llvm.write_register.i64(metadata, i64) #8

; Function Attrs: nounwind
declare i64 @llvm.read_volatile_register.i64(metadata) #9

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.smin.i64(i64, i64) #10

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { mustprogress nofree norecurse nounwind willreturn memory(readwrite, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #3 = { mustprogress nofree norecurse nosync nounwind willreturn memory(write, argmem: none, inaccessiblemem: none, target_mem0: none, target_mem1: none) uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #5 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #6 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #7 = { mustprogress nofree nounwind willreturn }
attributes #8 = { nocallback nounwind }
attributes #9 = { nounwind }
attributes #10 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3}

!0 = !{i32 1, !"wchar_size", i32 4}
!1 = !{i32 8, !"PIC Level", i32 2}
!2 = !{i32 7, !"uwtable", i32 2}
!3 = !{i32 7, !"frame-pointer", i32 4}
!4 = distinct !{!4, !5, !6}
!5 = !{!"llvm.loop.mustprogress"}
!6 = !{!"llvm.loop.unroll.disable"}
!7 = distinct !{!7, !5, !6}
!8 = !{!"fpcr"}
!9 = distinct !{!9, !5, !6}
!10 = distinct !{!10, !5, !6}
!11 = distinct !{!11, !5, !6}
!12 = distinct !{!12, !5, !6}
!13 = distinct !{!13, !6}
!14 = !{i8 0, i8 2}
!15 = !{}
!16 = distinct !{!16, !6}
!17 = distinct !{!17, !5, !6}
!18 = distinct !{!18, !5, !6}
