; In a loop, a call of one of two functions becomes two direct ones.
; unordered: call i8 @double(
; unordered: call i8 @negate(
; not: call i8 %
define internal i8 @double(i8 %x) {
entry:
  %y = shl i8 %x, 1
  ret i8 %y
}
define internal i8 @negate(i8 %x) {
entry:
  %y = sub i8 0, %x
  ret i8 %y
}
define i8 @f(i1 %c, i8 %start) {
entry:
  %step = select i1 %c, ptr @double, ptr @negate
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %x = phi i8 [ %start, %entry ], [ %y, %loop ]
  %y = call i8 %step(i8 %x)
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 5
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %y
}
