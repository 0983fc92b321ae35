; The loop is copied for each outcome of the test.
; check: br i1
; check: phi
; check: mul
; check: ret
define i32 @f(i32 %n, i1 %flag) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi i32 [ 1, %entry ], [ %sum.next, %latch ]
  br i1 %flag, label %scale, label %latch
scale:
  %scaled = mul i32 %sum, 3
  br label %latch
latch:
  %chosen = phi i32 [ %sum, %loop ], [ %scaled, %scale ]
  %sum.next = add i32 %chosen, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
