; In @f the callee gains nothing, in @g one value is unknown, and in @h a cast feeds the phi anew.
; expect: unchanged
; input: 100, 1, 7
define internal i32 @callee(i32 %n, i32 %base) {
entry:
  br label %loop
loop:
  %rest = phi i32 [ %n, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %next = udiv i32 %rest, %base
  %more = add i32 %count, 1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}
define i32 @f(i1 %c) {
entry:
  %n = select i1 %c, i32 100, i32 1000
  %digits = call i32 @callee(i32 %n, i32 10)
  ret i32 %digits
}
define i32 @g(i32 %n, i1 %c, i32 %other) {
entry:
  %is.small = icmp ult i32 %other, 2
  %known = select i1 %c, i32 8, i32 16
  %base = select i1 %is.small, i32 %known, i32 %other
  %digits = call i32 @callee(i32 %n, i32 %base)
  ret i32 %digits
}
define i32 @h(i32 %n, i1 %c) {
entry:
  %first = select i1 %c, i32 259, i32 260
  br label %loop
loop:
  %base = phi i32 [ %first, %entry ], [ %next, %latch ]
  %is.small = icmp ult i32 %base, 256
  br i1 %is.small, label %exit, label %latch
latch:
  %low = trunc i32 %base to i8
  %next = zext i8 %low to i32
  br label %loop
exit:
  %digits = call i32 @callee(i32 %n, i32 %base)
  ret i32 %digits
}
