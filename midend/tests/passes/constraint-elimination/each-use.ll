; A comparison is judged where it is used, a phi's input on its edge, and one operand given the other.
; expect: keep true
; check: phi i1 [ true, %first ], [ false, %second ]
; check: and i1 %below, true
define i1 @f(i32 %a, i32 %b) {
entry:
  %at.most = icmp sle i32 %a, %b
  call void @use(i1 %at.most)
  %less = icmp slt i32 %a, %b
  br i1 %less, label %first, label %other
first:
  call void @use(i1 %at.most)
  br label %join
other:
  %same = icmp eq i32 %a, %b
  br i1 %same, label %exit, label %second
second:
  br label %join
join:
  %merged = phi i1 [ %at.most, %first ], [ %at.most, %second ]
  ret i1 %merged
exit:
  ret i1 false
}

define i1 @operands(i32 %a, i32 %b) {
entry:
  %below = icmp ult i32 %a, %b
  %differs = icmp ne i32 %a, %b
  %both = and i1 %below, %differs
  ret i1 %both
}

declare void @use(i1)
