; Each round gets a copy of the check, and the first, of a sum with zero, folds.
; expect: checks=2
; expect: condbr<=0
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %exit
body:
  call void @jib.check.add(i32 %sum, i32 %x)
  %sum.next = add nsw i32 %sum, %x
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %sum
}
