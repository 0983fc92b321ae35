; The first sum is needed as it is.
; expect: unchanged
define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %new, %loop ]
  %first = add i32 %x, %a
  %sum = add i32 %first, %b
  %new = xor i32 %sum, %first
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %new
}
