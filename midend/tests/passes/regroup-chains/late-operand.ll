; The product takes longest, so it goes in last.
; check: mul
; nextln: add i32
; not: %late
; nextln: add i32
; sameln: %late
define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %new, %loop ]
  %late = mul i32 %i, %i
  %first = add i32 %late, %a
  %sum = add i32 %first, %b
  %new = xor i32 %sum, %x
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %new
}
