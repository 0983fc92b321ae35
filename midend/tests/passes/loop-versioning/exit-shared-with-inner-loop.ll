; Both loops leave to one block, which reads the outer counter.
; check: freeze
; input: 6, 6
; input: 9, 3
@a = global [64 x i32] zeroinitializer
define i32 @f(i32 %n, i32 %m, i32 %x) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %inner, label %exit
inner:
  %j = phi i32 [ 0, %outer ], [ %j.next, %step ]
  call void @jib.check.index.i32(i32 %i, i32 8)
  call void @jib.check.index.i32(i32 %j, i32 8)
  %p = getelementptr inbounds [8 x i32], ptr @a, i32 %i, i32 %j
  %v = load i32, ptr %p
  %found = icmp eq i32 %v, %x
  br i1 %found, label %exit, label %step
step:
  %j.next = add nsw i32 %j, 1
  %again = icmp slt i32 %j.next, %m
  br i1 %again, label %inner, label %latch
latch:
  %i.next = add nsw i32 %i, 1
  br label %outer
exit:
  ret i32 %i
}
