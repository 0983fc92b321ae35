; The test is copied for the first round.
; input: 0
; input: 3
; unordered: icmp slt i32 0, %n
; unordered: icmp slt i32 %next, %n
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %mixed = mul i32 %sum, 31
  %sum.next = add i32 %mixed, %i
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %sum
}
