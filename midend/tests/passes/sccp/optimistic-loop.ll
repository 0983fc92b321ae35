; The phi stays 1 only because the edge that would change it is never taken.
; expect: true
; expect: condbr<=1
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %latch ]
  %x = phi i32 [ 1, %entry ], [ %y, %latch ]
  %is.one = icmp eq i32 %x, 1
  br i1 %is.one, label %latch, label %change
change:
  br label %latch
latch:
  %y = phi i32 [ %x, %loop ], [ 2, %change ]
  %i.next = add i32 %i, 1
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %loop, label %exit
exit:
  %still = icmp eq i32 %y, 1
  call void @use(i1 %still)
  ret void
}

declare void @use(i1)
