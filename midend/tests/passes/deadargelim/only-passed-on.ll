; check: define internal i8 @count(i8 %n)
; check: define internal i8 @pointed_to(i8 %ignored)
@pointer = global ptr @pointed_to
define internal i8 @count(i32 %baggage, i8 %n) {
entry:
  %done = icmp ult i8 %n, 200
  br i1 %done, label %exit, label %more
more:
  %next = add i8 %n, 9
  %rest = call i8 @count(i32 %baggage, i8 %next)
  ret i8 %rest
exit:
  ret i8 %n
}
define internal i8 @pointed_to(i8 %ignored) {
entry:
  ret i8 1
}
define i8 @f(i8 %n) {
entry:
  %a = call i8 @count(i32 5, i8 %n)
  %b = call i8 @pointed_to(i8 %a)
  %sum = add i8 %a, %b
  ret i8 %sum
}
