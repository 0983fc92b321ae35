; expect: unchanged
define i8 @f(i8 %a) {
entry:
  %step = or i8 %a, 1
  br label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %next, %loop ]
  %next = add i8 %i, %step
  %done = icmp eq i8 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i8 %i
}
