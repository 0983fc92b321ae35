; check: freeze i64 6364136223846793005
; check: loop:
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %wide = sext i32 %sum to i64
  %big = mul i64 %wide, 6364136223846793005
  %low = trunc i64 %big to i32
  %sum.next = add i32 %low, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
