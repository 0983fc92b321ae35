; not: %dead
; check: %live = phi
; not: %dead
define void @f(i8 %n) {
entry:
  br label %loop
loop:
  %dead = phi i32 [ 0, %entry ], [ %dead.next, %loop ]
  %live = phi i8 [ 0, %entry ], [ %live.next, %loop ]
  %dead.next = add i32 %dead, 3
  %live.next = add i8 %live, 1
  %done = icmp eq i8 %live.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
