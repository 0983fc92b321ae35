; check: mul i32 %i
; check: add nsw i32 %i, 1
define i32 @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %next = add nsw i32 %i, 1
  %sum.next = mul i32 %i, %sum
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
