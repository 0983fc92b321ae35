; In another order the sums may wrap.
; not: nsw
; check: ret
define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %new, %loop ]
  %first = add nsw i32 %x, %a
  %new = add nsw i32 %first, %b
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %new
}
