; expect: unchanged
@steps = global [4 x ptr] [ptr @double, ptr @negate, ptr @double, ptr null]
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
define i8 @f(i8 %program) {
entry:
  br label %loop
loop:
  %rest = phi i8 [ %program, %entry ], [ %next, %loop ]
  %x = phi i8 [ 3, %entry ], [ %y, %loop ]
  %op = urem i8 %rest, 3
  %index = zext i8 %op to i64
  %entry.address = getelementptr inbounds ptr, ptr @steps, i64 %index
  %step = load ptr, ptr %entry.address
  %y = call i8 %step(i8 %x)
  %next = udiv i8 %rest, 3
  %more = icmp ne i8 %next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %y
}
