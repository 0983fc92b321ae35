; What comes round the loop passes one minimum and not two.
; check: smin
; not: %left
; nextln: smin
; sameln: %left
define i32 @f(i32 %a, i32 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %new, %loop ]
  %left = add i32 %x, 1
  %up = mul i32 %i, %a
  %first = call i32 @llvm.smin.i32(i32 %left, i32 %up)
  %new = call i32 @llvm.smin.i32(i32 %first, i32 %b)
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %new
}
