; The original keeps its indirect call, for the caller that passes no constant.
; check: call i8 %step(
; check: call i8 @repeat.specialized(
; check: define internal i8 @repeat.specialized
; check: call i8 @double(
declare void @use(i8, i8, i8, i8, i8, i8, i8, i8, i8, i8)
define internal i8 @double(i8 %x) {
entry:
  %twice = shl i8 %x, 1
  ret i8 %twice
}
define internal i8 @repeat(ptr %step, i8 %start) {
entry:
  br label %loop
loop:
  %x = phi i8 [ %start, %entry ], [ %y, %loop ]
  %y = call i8 %step(i8 %x)
  call void @use(i8 %x, i8 %x, i8 %x, i8 %x, i8 %x, i8 %y, i8 %y, i8 %y, i8 %y, i8 %y)
  call void @use(i8 %y, i8 %y, i8 %y, i8 %y, i8 %y, i8 %x, i8 %x, i8 %x, i8 %x, i8 %x)
  %done = icmp eq i8 %y, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %x
}
define i8 @f(i8 %x) {
entry:
  %result = call i8 @repeat(ptr @double, i8 %x)
  ret i8 %result
}
