; One copy loses its check. The other is for the bounds that would fail it.
; input: 8, 8
; input: 9, 8
; input: -1, -5
; expect: checks=1
; check: %i = phi
; not: jib.check
; check: ret
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  call void @jib.check.index(i32 %i, i32 %x)
  %mixed = mul i32 %sum, 31
  %sum.next = add i32 %mixed, %i
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %sum
}
