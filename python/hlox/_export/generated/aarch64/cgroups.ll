; Made by `make native` from cgroups.c. Do not edit. ad5997f22308f289
; ModuleID = 'python/hlox/_export/cgroups.c'
source_filename = "python/hlox/_export/cgroups.c"
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-unknown-linux-gnu"

@.str = private unnamed_addr constant [18 x i8] c"/proc/self/cgroup\00", align 1
@.str.1 = private unnamed_addr constant [3 x i8] c"re\00", align 1
@.str.2 = private unnamed_addr constant [2 x i8] c"\0A\00", align 1
@.str.3 = private unnamed_addr constant [2 x i8] c":\00", align 1
@.str.4 = private unnamed_addr constant [2 x i8] c",\00", align 1
@.str.5 = private unnamed_addr constant [4 x i8] c"cpu\00", align 1
@.str.6 = private unnamed_addr constant [21 x i8] c"/proc/self/mountinfo\00", align 1
@.str.7 = private unnamed_addr constant [12 x i8] c" - cgroup2 \00", align 1
@.str.8 = private unnamed_addr constant [11 x i8] c" - cgroup \00", align 1
@.str.9 = private unnamed_addr constant [2 x i8] c" \00", align 1
@.str.11 = private unnamed_addr constant [5 x i8] c"%s%s\00", align 1
@.str.12 = private unnamed_addr constant [17 x i8] c"cpu.cfs_quota_us\00", align 1
@.str.13 = private unnamed_addr constant [18 x i8] c"cpu.cfs_period_us\00", align 1
@.str.14 = private unnamed_addr constant [8 x i8] c"cpu.max\00", align 1
@.str.15 = private unnamed_addr constant [6 x i8] c"%s/%s\00", align 1
@.str.16 = private unnamed_addr constant [8 x i8] c"%ld %ld\00", align 1

; Function Attrs: nounwind uwtable
define range(i64 1, -9223372036854775808) i64 @hlox_cpu_quota() local_unnamed_addr #0 {
entry:
  %path.i.i = alloca [4096 x i8], align 1
  %names.addr.i.i = alloca ptr, align 8
  %line.i = alloca ptr, align 8
  %room.i = alloca i64, align 8
  %rest.i = alloca ptr, align 8
  %fields.i = alloca [5 x ptr], align 8
  %names.addr.i = alloca ptr, align 8
  %line = alloca ptr, align 8
  %room = alloca i64, align 8
  %group = alloca ptr, align 8
  %call = tail call noalias ptr @fopen(ptr noundef nonnull @.str, ptr noundef nonnull @.str.1)
  %tobool.not = icmp eq ptr %call, null
  br i1 %tobool.not, label %cleanup19, label %if.end

if.end:                                           ; preds = %entry
  call void @llvm.lifetime.start.p0(ptr nonnull %line) #9
  store ptr null, ptr %line, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %room) #9
  store i64 0, ptr %room, align 8
  %call131 = call i64 @getdelim(ptr noundef nonnull %line, ptr noundef nonnull %room, i32 noundef 10, ptr noundef nonnull %call) #9
  %cmp32 = icmp sgt i64 %call131, 0
  br i1 %cmp32, label %for.body.lr.ph, label %for.cond.cleanup

for.body.lr.ph:                                   ; preds = %if.end
  %arrayidx20.i = getelementptr inbounds nuw i8, ptr %fields.i, i64 24
  %arrayidx22.i = getelementptr inbounds nuw i8, ptr %fields.i, i64 32
  br label %for.body

for.cond.cleanup:                                 ; preds = %cleanup, %if.end
  %quota.0.lcssa = phi i64 [ 9223372036854775807, %if.end ], [ %quota.2, %cleanup ]
  call void @llvm.lifetime.end.p0(ptr nonnull %room) #9
  %0 = load ptr, ptr %line, align 8
  call void @free(ptr noundef %0) #9
  %call17 = call i32 @fclose(ptr noundef nonnull %call)
  call void @llvm.lifetime.end.p0(ptr nonnull %line) #9
  br label %cleanup19

for.body:                                         ; preds = %for.body.lr.ph, %cleanup
  %quota.033 = phi i64 [ 9223372036854775807, %for.body.lr.ph ], [ %quota.2, %cleanup ]
  %1 = load ptr, ptr %line, align 8
  %call2 = call i64 @strcspn(ptr noundef %1, ptr noundef nonnull @.str.2) #10
  %arrayidx = getelementptr inbounds nuw i8, ptr %1, i64 %call2
  store i8 0, ptr %arrayidx, align 1
  call void @llvm.lifetime.start.p0(ptr nonnull %group) #9
  %2 = load ptr, ptr %line, align 8
  store ptr %2, ptr %group, align 8
  %call3 = call ptr @strsep(ptr noundef nonnull %group, ptr noundef nonnull @.str.3) #9
  %call4 = call ptr @strsep(ptr noundef nonnull %group, ptr noundef nonnull @.str.3) #9
  %3 = load ptr, ptr %group, align 8
  %tobool5.not = icmp eq ptr %3, null
  br i1 %tobool5.not, label %cleanup, label %if.end7, !llvm.loop !4

if.end7:                                          ; preds = %for.body
  %4 = load i8, ptr %call4, align 1
  %tobool8.not = icmp eq i8 %4, 0
  br i1 %tobool8.not, label %if.then10, label %lor.lhs.false

lor.lhs.false:                                    ; preds = %if.end7
  call void @llvm.lifetime.start.p0(ptr nonnull %names.addr.i)
  store ptr %call4, ptr %names.addr.i, align 8
  br label %while.body.i

while.condthread-pre-split.i:                     ; preds = %while.body.i
  %.pr.i = load ptr, ptr %names.addr.i, align 8
  %tobool.not.not.i = icmp eq ptr %.pr.i, null
  br i1 %tobool.not.not.i, label %lists_cpu.exit, label %while.body.i

while.body.i:                                     ; preds = %lor.lhs.false, %while.condthread-pre-split.i
  %call.i = call ptr @strsep(ptr noundef nonnull %names.addr.i, ptr noundef nonnull @.str.4) #9
  %call1.i = call i32 @strcmp(ptr noundef nonnull dereferenceable(1) %call.i, ptr noundef nonnull dereferenceable(4) @.str.5) #10
  %tobool2.not.i = icmp eq i32 %call1.i, 0
  br i1 %tobool2.not.i, label %lists_cpu.exit.thread, label %while.condthread-pre-split.i, !llvm.loop !7

lists_cpu.exit.thread:                            ; preds = %while.body.i
  call void @llvm.lifetime.end.p0(ptr nonnull %names.addr.i)
  %.pre = load ptr, ptr %group, align 8
  br label %if.then10

lists_cpu.exit:                                   ; preds = %while.condthread-pre-split.i
  call void @llvm.lifetime.end.p0(ptr nonnull %names.addr.i)
  br label %cleanup

if.then10:                                        ; preds = %lists_cpu.exit.thread, %if.end7
  %5 = phi ptr [ %.pre, %lists_cpu.exit.thread ], [ %3, %if.end7 ]
  %call.i27 = call noalias ptr @fopen(ptr noundef nonnull @.str.6, ptr noundef nonnull @.str.1)
  %tobool.not.i = icmp eq ptr %call.i27, null
  br i1 %tobool.not.i, label %quota_of_group.exit, label %if.end.i

if.end.i:                                         ; preds = %if.then10
  call void @llvm.lifetime.start.p0(ptr nonnull %line.i) #9
  store ptr null, ptr %line.i, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %room.i) #9
  store i64 0, ptr %room.i, align 8
  %call172.i = call i64 @getdelim(ptr noundef nonnull %line.i, ptr noundef nonnull %room.i, i32 noundef 10, ptr noundef nonnull %call.i27) #9
  %cmp73.i = icmp sgt i64 %call172.i, 0
  br i1 %cmp73.i, label %for.body.lr.ph.i, label %for.cond.cleanup.i

for.body.lr.ph.i:                                 ; preds = %if.end.i
  %cond.i = select i1 %tobool8.not, ptr @.str.7, ptr @.str.8
  br label %for.body.i

for.cond.cleanup.i:                               ; preds = %cleanup27.i, %if.end.i
  %quota.0.lcssa.i = phi i64 [ 9223372036854775807, %if.end.i ], [ %quota.2.i, %cleanup27.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %room.i) #9
  %6 = load ptr, ptr %line.i, align 8
  call void @free(ptr noundef %6) #9
  %call30.i = call i32 @fclose(ptr noundef nonnull %call.i27)
  call void @llvm.lifetime.end.p0(ptr nonnull %line.i) #9
  br label %quota_of_group.exit

for.body.i:                                       ; preds = %cleanup27.i, %for.body.lr.ph.i
  %quota.074.i = phi i64 [ 9223372036854775807, %for.body.lr.ph.i ], [ %quota.2.i, %cleanup27.i ]
  %7 = load ptr, ptr %line.i, align 8
  %call2.i = call ptr @strstr(ptr noundef nonnull dereferenceable(1) %7, ptr noundef nonnull dereferenceable(1) %cond.i) #10
  %call3.i = call i64 @strcspn(ptr noundef nonnull %7, ptr noundef nonnull @.str.2) #10
  %arrayidx.i = getelementptr inbounds nuw i8, ptr %7, i64 %call3.i
  store i8 0, ptr %arrayidx.i, align 1
  %tobool4.not.i = icmp eq ptr %call2.i, null
  br i1 %tobool4.not.i, label %cleanup27.i, label %lor.lhs.false.i, !llvm.loop !8

lor.lhs.false.i:                                  ; preds = %for.body.i
  br i1 %tobool8.not, label %if.end10.i, label %lor.lhs.false6.i

lor.lhs.false6.i:                                 ; preds = %lor.lhs.false.i
  %call7.i = call ptr @strrchr(ptr noundef nonnull dereferenceable(1) %call2.i, i32 noundef 32) #10
  %add.ptr.i = getelementptr inbounds nuw i8, ptr %call7.i, i64 1
  call void @llvm.lifetime.start.p0(ptr nonnull %names.addr.i.i)
  store ptr %add.ptr.i, ptr %names.addr.i.i, align 8
  br label %while.body.i.i

while.condthread-pre-split.i.i:                   ; preds = %while.body.i.i
  %.pr.i.i = load ptr, ptr %names.addr.i.i, align 8
  %tobool.not.not.i.i = icmp eq ptr %.pr.i.i, null
  br i1 %tobool.not.not.i.i, label %lists_cpu.exit.i, label %while.body.i.i

while.body.i.i:                                   ; preds = %while.condthread-pre-split.i.i, %lor.lhs.false6.i
  %call.i.i = call ptr @strsep(ptr noundef nonnull %names.addr.i.i, ptr noundef nonnull @.str.4) #9
  %call1.i.i = call i32 @strcmp(ptr noundef nonnull dereferenceable(1) %call.i.i, ptr noundef nonnull dereferenceable(4) @.str.5) #10
  %tobool2.not.i.i = icmp eq i32 %call1.i.i, 0
  br i1 %tobool2.not.i.i, label %lists_cpu.exit.thread.i, label %while.condthread-pre-split.i.i, !llvm.loop !7

lists_cpu.exit.thread.i:                          ; preds = %while.body.i.i
  call void @llvm.lifetime.end.p0(ptr nonnull %names.addr.i.i)
  br label %if.end10.i

lists_cpu.exit.i:                                 ; preds = %while.condthread-pre-split.i.i
  call void @llvm.lifetime.end.p0(ptr nonnull %names.addr.i.i)
  br label %cleanup27.i, !llvm.loop !8

if.end10.i:                                       ; preds = %lists_cpu.exit.thread.i, %lor.lhs.false.i
  call void @llvm.lifetime.start.p0(ptr nonnull %rest.i) #9
  %8 = load ptr, ptr %line.i, align 8
  store ptr %8, ptr %rest.i, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %fields.i) #9
  br label %for.body14.i

for.cond.cleanup13.i:                             ; preds = %for.body14.i
  %9 = load ptr, ptr %rest.i, align 8
  %tobool17.not.i = icmp eq ptr %9, null
  br i1 %tobool17.not.i, label %cleanup.i, label %if.end19.i, !llvm.loop !8

for.body14.i:                                     ; preds = %for.body14.i, %if.end10.i
  %indvars.iv.i = phi i64 [ 0, %if.end10.i ], [ %indvars.iv.next.i, %for.body14.i ]
  %call15.i = call ptr @strsep(ptr noundef nonnull %rest.i, ptr noundef nonnull @.str.9) #9
  %arrayidx16.i = getelementptr inbounds nuw ptr, ptr %fields.i, i64 %indvars.iv.i
  store ptr %call15.i, ptr %arrayidx16.i, align 8
  %indvars.iv.next.i = add nuw nsw i64 %indvars.iv.i, 1
  %exitcond.not.i = icmp eq i64 %indvars.iv.next.i, 5
  br i1 %exitcond.not.i, label %for.cond.cleanup13.i, label %for.body14.i, !llvm.loop !9

if.end19.i:                                       ; preds = %for.cond.cleanup13.i
  %10 = load ptr, ptr %arrayidx20.i, align 8
  %call24.i.i = call ptr @strchr(ptr noundef nonnull dereferenceable(1) %10, i32 noundef 92) #10
  %tobool.not25.i.i = icmp eq ptr %call24.i.i, null
  br i1 %tobool.not25.i.i, label %unescaped.exit.i, label %land.rhs.i.i

land.rhs.i.i:                                     ; preds = %if.end19.i, %for.body.i.i
  %call26.i.i = phi ptr [ %call.i43.i, %for.body.i.i ], [ %call24.i.i, %if.end19.i ]
  %call1.i42.i = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %call26.i.i) #10
  %cmp.i.i = icmp ugt i64 %call1.i42.i, 3
  br i1 %cmp.i.i, label %for.body.i.i, label %unescaped.exit.i

for.body.i.i:                                     ; preds = %land.rhs.i.i
  %arrayidx.i.i = getelementptr inbounds nuw i8, ptr %call26.i.i, i64 1
  %11 = load i8, ptr %arrayidx.i.i, align 1
  %sub.i.i = shl i8 %11, 6
  %arrayidx2.i.i = getelementptr inbounds nuw i8, ptr %call26.i.i, i64 2
  %12 = load i8, ptr %arrayidx2.i.i, align 1
  %sub4.i.i = shl i8 %12, 3
  %shl5.i.i = xor i8 %sub4.i.i, -128
  %or.i.i = or i8 %shl5.i.i, %sub.i.i
  %arrayidx6.i.i = getelementptr inbounds nuw i8, ptr %call26.i.i, i64 3
  %13 = load i8, ptr %arrayidx6.i.i, align 1
  %sub8.i.i = add i8 %13, -48
  %or9.i.i = or i8 %or.i.i, %sub8.i.i
  store i8 %or9.i.i, ptr %call26.i.i, align 1
  %add.ptr11.i.i = getelementptr inbounds nuw i8, ptr %call26.i.i, i64 4
  %call13.i.i = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %add.ptr11.i.i) #10
  %add.i.i = add i64 %call13.i.i, 1
  call void @llvm.memmove.p0.p0.i64(ptr nonnull align 1 %arrayidx.i.i, ptr nonnull align 1 %add.ptr11.i.i, i64 %add.i.i, i1 false)
  %call.i43.i = call ptr @strchr(ptr noundef nonnull dereferenceable(1) %arrayidx.i.i, i32 noundef 92) #10
  %tobool.not.i.i = icmp eq ptr %call.i43.i, null
  br i1 %tobool.not.i.i, label %unescaped.exit.i, label %land.rhs.i.i, !llvm.loop !10

unescaped.exit.i:                                 ; preds = %for.body.i.i, %land.rhs.i.i, %if.end19.i
  %14 = load ptr, ptr %arrayidx22.i, align 8
  %call24.i44.i = call ptr @strchr(ptr noundef nonnull dereferenceable(1) %14, i32 noundef 92) #10
  %tobool.not25.i45.i = icmp eq ptr %call24.i44.i, null
  br i1 %tobool.not25.i45.i, label %unescaped.exit65.i, label %land.rhs.i46.i

land.rhs.i46.i:                                   ; preds = %unescaped.exit.i, %for.body.i50.i
  %call26.i47.i = phi ptr [ %call.i63.i, %for.body.i50.i ], [ %call24.i44.i, %unescaped.exit.i ]
  %call1.i48.i = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %call26.i47.i) #10
  %cmp.i49.i = icmp ugt i64 %call1.i48.i, 3
  br i1 %cmp.i49.i, label %for.body.i50.i, label %unescaped.exit65.i

for.body.i50.i:                                   ; preds = %land.rhs.i46.i
  %arrayidx.i51.i = getelementptr inbounds nuw i8, ptr %call26.i47.i, i64 1
  %15 = load i8, ptr %arrayidx.i51.i, align 1
  %sub.i52.i = shl i8 %15, 6
  %arrayidx2.i53.i = getelementptr inbounds nuw i8, ptr %call26.i47.i, i64 2
  %16 = load i8, ptr %arrayidx2.i53.i, align 1
  %sub4.i54.i = shl i8 %16, 3
  %shl5.i55.i = xor i8 %sub4.i54.i, -128
  %or.i56.i = or i8 %shl5.i55.i, %sub.i52.i
  %arrayidx6.i57.i = getelementptr inbounds nuw i8, ptr %call26.i47.i, i64 3
  %17 = load i8, ptr %arrayidx6.i57.i, align 1
  %sub8.i58.i = add i8 %17, -48
  %or9.i59.i = or i8 %or.i56.i, %sub8.i58.i
  store i8 %or9.i59.i, ptr %call26.i47.i, align 1
  %add.ptr11.i60.i = getelementptr inbounds nuw i8, ptr %call26.i47.i, i64 4
  %call13.i61.i = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %add.ptr11.i60.i) #10
  %add.i62.i = add i64 %call13.i61.i, 1
  call void @llvm.memmove.p0.p0.i64(ptr nonnull align 1 %arrayidx.i51.i, ptr nonnull align 1 %add.ptr11.i60.i, i64 %add.i62.i, i1 false)
  %call.i63.i = call ptr @strchr(ptr noundef nonnull dereferenceable(1) %arrayidx.i51.i, i32 noundef 92) #10
  %tobool.not.i64.i = icmp eq ptr %call.i63.i, null
  br i1 %tobool.not.i64.i, label %unescaped.exit65.i, label %land.rhs.i46.i, !llvm.loop !10

unescaped.exit65.i:                               ; preds = %for.body.i50.i, %land.rhs.i46.i, %unescaped.exit.i
  %18 = load i8, ptr %10, align 1
  %.not.i.i = icmp eq i8 %18, 47
  br i1 %.not.i.i, label %entry.tail.i.i, label %cond.true.i.i

entry.tail.i.i:                                   ; preds = %unescaped.exit65.i
  %19 = getelementptr inbounds nuw i8, ptr %10, i64 1
  %20 = load i8, ptr %19, align 1
  %21 = icmp eq i8 %20, 0
  br i1 %21, label %cond.end.i.i, label %cond.true.i.i

cond.true.i.i:                                    ; preds = %entry.tail.i.i, %unescaped.exit65.i
  %call1.i66.i = call i64 @strlen(ptr noundef nonnull readonly dereferenceable(1) %10) #10
  br label %cond.end.i.i

cond.end.i.i:                                     ; preds = %cond.true.i.i, %entry.tail.i.i
  %cond.i.i = phi i64 [ %call1.i66.i, %cond.true.i.i ], [ 0, %entry.tail.i.i ]
  %call2.i.i = call i32 @strncmp(ptr noundef %5, ptr noundef nonnull readonly %10, i64 noundef %cond.i.i) #10
  %tobool3.not.i.i = icmp eq i32 %call2.i.i, 0
  br i1 %tobool3.not.i.i, label %lor.lhs.false.i.i, label %quota_in_mount.exit.i

lor.lhs.false.i.i:                                ; preds = %cond.end.i.i
  %arrayidx.i67.i = getelementptr inbounds nuw i8, ptr %5, i64 %cond.i.i
  %22 = load i8, ptr %arrayidx.i67.i, align 1
  switch i8 %22, label %quota_in_mount.exit.i [
    i8 0, label %if.end.i.i
    i8 47, label %if.end.i.i
  ]

if.end.i.i:                                       ; preds = %lor.lhs.false.i.i, %lor.lhs.false.i.i
  call void @llvm.lifetime.start.p0(ptr nonnull %path.i.i) #9
  %call8.i.i = call i32 (ptr, i64, ptr, ...) @snprintf(ptr noundef nonnull dereferenceable(1) %path.i.i, i64 noundef 4096, ptr noundef nonnull @.str.11, ptr noundef nonnull %14, ptr noundef nonnull %arrayidx.i67.i) #9
  %cmp9.i.i = icmp sgt i32 %call8.i.i, 4095
  br i1 %cmp9.i.i, label %cleanup.i.i, label %if.end12.i.i

if.end12.i.i:                                     ; preds = %if.end.i.i
  %call14.i.i = call fastcc i64 @own_quota(ptr noundef %path.i.i)
  %call1634.i.i = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %14) #10
  %add.ptr1735.i.i = getelementptr inbounds nuw i8, ptr %path.i.i, i64 %call1634.i.i
  %call1836.i.i = call ptr @strrchr(ptr noundef nonnull dereferenceable(1) %add.ptr1735.i.i, i32 noundef 47) #10
  %tobool19.not37.i.i = icmp eq ptr %call1836.i.i, null
  br i1 %tobool19.not37.i.i, label %cleanup.i.i, label %for.body.i68.i

for.body.i68.i:                                   ; preds = %if.end12.i.i, %for.body.i68.i
  %call1839.i.i = phi ptr [ %call18.i.i, %for.body.i68.i ], [ %call1836.i.i, %if.end12.i.i ]
  %quota.038.i.i = phi i64 [ %cond.i.i.i, %for.body.i68.i ], [ %call14.i.i, %if.end12.i.i ]
  store i8 0, ptr %call1839.i.i, align 1
  %call21.i.i = call fastcc i64 @own_quota(ptr noundef %path.i.i)
  %cond.i.i.i = call range(i64 1, -9223372036854775808) i64 @llvm.umin.i64(i64 range(i64 1, -9223372036854775808) %quota.038.i.i, i64 range(i64 1, -9223372036854775808) %call21.i.i)
  %call16.i.i = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %14) #10
  %add.ptr17.i.i = getelementptr inbounds nuw i8, ptr %path.i.i, i64 %call16.i.i
  %call18.i.i = call ptr @strrchr(ptr noundef nonnull dereferenceable(1) %add.ptr17.i.i, i32 noundef 47) #10
  %tobool19.not.i.i = icmp eq ptr %call18.i.i, null
  br i1 %tobool19.not.i.i, label %cleanup.i.i, label %for.body.i68.i, !llvm.loop !11

cleanup.i.i:                                      ; preds = %for.body.i68.i, %if.end12.i.i, %if.end.i.i
  %retval.0.i.i = phi i64 [ 9223372036854775807, %if.end.i.i ], [ %call14.i.i, %if.end12.i.i ], [ %cond.i.i.i, %for.body.i68.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %path.i.i) #9
  br label %quota_in_mount.exit.i

quota_in_mount.exit.i:                            ; preds = %cleanup.i.i, %lor.lhs.false.i.i, %cond.end.i.i
  %retval.1.i.i = phi i64 [ %retval.0.i.i, %cleanup.i.i ], [ 9223372036854775807, %lor.lhs.false.i.i ], [ 9223372036854775807, %cond.end.i.i ]
  %cond.i69.i = call range(i64 1, -9223372036854775808) i64 @llvm.umin.i64(i64 range(i64 1, -9223372036854775808) %quota.074.i, i64 range(i64 1, -9223372036854775808) %retval.1.i.i)
  br label %cleanup.i

cleanup.i:                                        ; preds = %quota_in_mount.exit.i, %for.cond.cleanup13.i
  %quota.1.i = phi i64 [ %cond.i69.i, %quota_in_mount.exit.i ], [ %quota.074.i, %for.cond.cleanup13.i ]
  call void @llvm.lifetime.end.p0(ptr nonnull %fields.i) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %rest.i) #9
  br label %cleanup27.i

cleanup27.i:                                      ; preds = %cleanup.i, %lists_cpu.exit.i, %for.body.i
  %quota.2.i = phi i64 [ %quota.1.i, %cleanup.i ], [ %quota.074.i, %lists_cpu.exit.i ], [ %quota.074.i, %for.body.i ]
  %call1.i28 = call i64 @getdelim(ptr noundef nonnull %line.i, ptr noundef nonnull %room.i, i32 noundef 10, ptr noundef nonnull %call.i27) #9
  %cmp.i = icmp sgt i64 %call1.i28, 0
  br i1 %cmp.i, label %for.body.i, label %for.cond.cleanup.i

quota_of_group.exit:                              ; preds = %if.then10, %for.cond.cleanup.i
  %retval.0.i = phi i64 [ %quota.0.lcssa.i, %for.cond.cleanup.i ], [ 9223372036854775807, %if.then10 ]
  %cond.i29 = call range(i64 1, -9223372036854775808) i64 @llvm.umin.i64(i64 range(i64 1, -9223372036854775808) %quota.033, i64 range(i64 1, -9223372036854775808) %retval.0.i)
  br label %cleanup

cleanup:                                          ; preds = %lists_cpu.exit, %quota_of_group.exit, %for.body
  %quota.2 = phi i64 [ %quota.033, %for.body ], [ %cond.i29, %quota_of_group.exit ], [ %quota.033, %lists_cpu.exit ]
  call void @llvm.lifetime.end.p0(ptr nonnull %group) #9
  %call1 = call i64 @getdelim(ptr noundef nonnull %line, ptr noundef nonnull %room, i32 noundef 10, ptr noundef nonnull %call) #9
  %cmp = icmp sgt i64 %call1, 0
  br i1 %cmp, label %for.body, label %for.cond.cleanup

cleanup19:                                        ; preds = %entry, %for.cond.cleanup
  %retval.0 = phi i64 [ %quota.0.lcssa, %for.cond.cleanup ], [ 9223372036854775807, %entry ]
  ret i64 %retval.0
}

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #1

; Function Attrs: nofree nounwind
declare noalias noundef ptr @fopen(ptr noundef readonly captures(none), ptr noundef readonly captures(none)) local_unnamed_addr #2

declare i64 @getdelim(ptr noundef, ptr noundef, i32 noundef, ptr noundef) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare i64 @strcspn(ptr noundef captures(none), ptr noundef captures(none)) local_unnamed_addr #4

; Function Attrs: nounwind
declare ptr @strsep(ptr noundef, ptr noundef) local_unnamed_addr #5

; Function Attrs: mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #1

; Function Attrs: mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite)
declare void @free(ptr allocptr noundef captures(none)) local_unnamed_addr #6

; Function Attrs: nofree nounwind
declare noundef i32 @fclose(ptr noundef captures(none)) local_unnamed_addr #2

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @strcmp(ptr noundef captures(none), ptr noundef captures(none)) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare ptr @strstr(ptr noundef, ptr noundef captures(none)) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare ptr @strrchr(ptr noundef, i32 noundef) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare i64 @strlen(ptr noundef captures(none)) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare i32 @strncmp(ptr noundef captures(none), ptr noundef captures(none), i64 noundef) local_unnamed_addr #4

; Function Attrs: nofree nounwind
declare noundef i32 @snprintf(ptr noalias noundef writeonly captures(none), i64 noundef, ptr noundef readonly captures(none), ...) local_unnamed_addr #2

; Function Attrs: nounwind uwtable
define internal fastcc range(i64 1, -9223372036854775808) i64 @own_quota(ptr noundef nonnull %group) unnamed_addr #0 {
entry:
  %path.i15 = alloca [4096 x i8], align 1
  %path.i5 = alloca [4096 x i8], align 1
  %path.i = alloca [4096 x i8], align 1
  %quota = alloca i64, align 8
  %period = alloca i64, align 8
  %unused = alloca i64, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %quota) #9
  store i64 0, ptr %quota, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %period) #9
  store i64 0, ptr %period, align 8
  call void @llvm.lifetime.start.p0(ptr nonnull %unused) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %path.i) #9
  %call.i = call i32 (ptr, i64, ptr, ...) @snprintf(ptr noundef nonnull dereferenceable(1) %path.i, i64 noundef 4096, ptr noundef nonnull @.str.15, ptr noundef nonnull %group, ptr noundef nonnull @.str.12) #9
  %cmp.i = icmp sgt i32 %call.i, 4095
  br i1 %cmp.i, label %read_numbers.exit, label %if.end.i

if.end.i:                                         ; preds = %entry
  %call2.i = call noalias ptr @fopen(ptr noundef nonnull %path.i, ptr noundef nonnull @.str.1)
  %tobool.not.i = icmp eq ptr %call2.i, null
  br i1 %tobool.not.i, label %read_numbers.exit, label %if.end4.i

if.end4.i:                                        ; preds = %if.end.i
  %call5.i = call i32 (ptr, ptr, ...) @__isoc99_fscanf(ptr noundef nonnull %call2.i, ptr noundef nonnull @.str.16, ptr noundef nonnull %quota, ptr noundef nonnull %unused) #9
  %call7.i = call i32 @fclose(ptr noundef nonnull %call2.i)
  br label %read_numbers.exit

read_numbers.exit:                                ; preds = %entry, %if.end.i, %if.end4.i
  call void @llvm.lifetime.end.p0(ptr nonnull %path.i) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %path.i5) #9
  %call.i6 = call i32 (ptr, i64, ptr, ...) @snprintf(ptr noundef nonnull dereferenceable(1) %path.i5, i64 noundef 4096, ptr noundef nonnull @.str.15, ptr noundef nonnull %group, ptr noundef nonnull @.str.13) #9
  %cmp.i7 = icmp sgt i32 %call.i6, 4095
  br i1 %cmp.i7, label %read_numbers.exit14, label %if.end.i8

if.end.i8:                                        ; preds = %read_numbers.exit
  %call2.i9 = call noalias ptr @fopen(ptr noundef nonnull %path.i5, ptr noundef nonnull @.str.1)
  %tobool.not.i10 = icmp eq ptr %call2.i9, null
  br i1 %tobool.not.i10, label %read_numbers.exit14, label %if.end4.i11

if.end4.i11:                                      ; preds = %if.end.i8
  %call5.i12 = call i32 (ptr, ptr, ...) @__isoc99_fscanf(ptr noundef nonnull %call2.i9, ptr noundef nonnull @.str.16, ptr noundef nonnull %period, ptr noundef nonnull %unused) #9
  %call7.i13 = call i32 @fclose(ptr noundef nonnull %call2.i9)
  br label %read_numbers.exit14

read_numbers.exit14:                              ; preds = %read_numbers.exit, %if.end.i8, %if.end4.i11
  call void @llvm.lifetime.end.p0(ptr nonnull %path.i5) #9
  call void @llvm.lifetime.start.p0(ptr nonnull %path.i15) #9
  %call.i16 = call i32 (ptr, i64, ptr, ...) @snprintf(ptr noundef nonnull dereferenceable(1) %path.i15, i64 noundef 4096, ptr noundef nonnull @.str.15, ptr noundef nonnull %group, ptr noundef nonnull @.str.14) #9
  %cmp.i17 = icmp sgt i32 %call.i16, 4095
  br i1 %cmp.i17, label %read_numbers.exit24, label %if.end.i18

if.end.i18:                                       ; preds = %read_numbers.exit14
  %call2.i19 = call noalias ptr @fopen(ptr noundef nonnull %path.i15, ptr noundef nonnull @.str.1)
  %tobool.not.i20 = icmp eq ptr %call2.i19, null
  br i1 %tobool.not.i20, label %read_numbers.exit24, label %if.end4.i21

if.end4.i21:                                      ; preds = %if.end.i18
  %call5.i22 = call i32 (ptr, ptr, ...) @__isoc99_fscanf(ptr noundef nonnull %call2.i19, ptr noundef nonnull @.str.16, ptr noundef nonnull %quota, ptr noundef nonnull %period) #9
  %call7.i23 = call i32 @fclose(ptr noundef nonnull %call2.i19)
  br label %read_numbers.exit24

read_numbers.exit24:                              ; preds = %read_numbers.exit14, %if.end.i18, %if.end4.i21
  call void @llvm.lifetime.end.p0(ptr nonnull %path.i15) #9
  %0 = load i64, ptr %quota, align 8
  %cmp = icmp sgt i64 %0, 0
  %1 = load i64, ptr %period, align 8
  %cmp1 = icmp sgt i64 %1, 0
  %or.cond = select i1 %cmp, i1 %cmp1, i1 false
  br i1 %or.cond, label %cond.true, label %cond.end

cond.true:                                        ; preds = %read_numbers.exit24
  %sub = add nsw i64 %0, -1
  %div = udiv i64 %sub, %1
  %add = add nuw nsw i64 %div, 1
  br label %cond.end

cond.end:                                         ; preds = %read_numbers.exit24, %cond.true
  %cond = phi i64 [ %add, %cond.true ], [ 9223372036854775807, %read_numbers.exit24 ]
  call void @llvm.lifetime.end.p0(ptr nonnull %unused) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %period) #9
  call void @llvm.lifetime.end.p0(ptr nonnull %quota) #9
  ret i64 %cond
}

declare i32 @__isoc99_fscanf(ptr noundef, ptr noundef, ...) local_unnamed_addr #3

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: read)
declare ptr @strchr(ptr noundef, i32 noundef) local_unnamed_addr #4

; Function Attrs: mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memmove.p0.p0.i64(ptr writeonly captures(none), ptr readonly captures(none), i64, i1 immarg) #7

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i64 @llvm.umin.i64(i64, i64) #8

attributes #0 = { nounwind uwtable "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #1 = { mustprogress nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #2 = { nofree nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #3 = { "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #4 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: read) "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #5 = { nounwind "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #6 = { mustprogress nounwind willreturn allockind("free") memory(argmem: readwrite, inaccessiblemem: readwrite) "alloc-family"="malloc" "frame-pointer"="non-leaf-no-reserve" "no-trapping-math"="true" "stack-protector-buffer-size"="8" "target-cpu"="generic" "target-features"="+fp-armv8,+neon,+v8a,-fmv,-outline-atomics" }
attributes #7 = { mustprogress nocallback nofree nounwind willreturn memory(argmem: readwrite) }
attributes #8 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
attributes #9 = { nounwind }
attributes #10 = { nounwind willreturn memory(read) }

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
!11 = distinct !{!11, !5, !6}
