; A helper's results are the constants. A weak helper's need not be.
; expect: calls=3
; check: @f(
; unordered: @callee(i32 %n, i32 10)
; unordered: @callee(i32 %n, i32 16)
; check: @g(
; check: @callee(i32 %n, i32 %base)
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
define internal i32 @base(i1 %hex) {
entry:
  %base = select i1 %hex, i32 16, i32 10
  ret i32 %base
}
define weak i32 @hook(i1 %hex) {
entry:
  %base = select i1 %hex, i32 16, i32 10
  ret i32 %base
}
define i32 @f(i32 %n, i1 %hex) {
entry:
  %base = call i32 @base(i1 %hex)
  %digits = call i32 @callee(i32 %n, i32 %base)
  ret i32 %digits
}
define i32 @g(i32 %n, i1 %hex) {
entry:
  %base = call i32 @hook(i1 %hex)
  %digits = call i32 @callee(i32 %n, i32 %base)
  ret i32 %digits
}
