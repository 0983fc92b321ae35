; The first round surely reaches the check, so it may fail ahead of the loop.
; input: 5, 9
; check: jib.check.index
; check: loop:
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  call void @jib.check.index(i32 %x, i32 8)
  %mixed = mul i32 %sum, 31
  %sum.next = add i32 %mixed, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
