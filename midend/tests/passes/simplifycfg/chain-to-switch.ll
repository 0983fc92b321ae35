; The last test of 1 can never succeed. Each case keeps its count.
; expect: condbr<=1
; check: !"branch_weights", i32 40, i32 10, i32 20, i32 30
declare void @note(i32)

define i32 @f(i32 %x) {
entry:
  %one = icmp eq i32 %x, 1
  br i1 %one, label %out, label %second, !prof !0
second:
  %other = icmp ne i32 %x, 5
  br i1 %other, label %third, label %out, !prof !1
third:
  switch i32 %x, label %rest [ i32 9, label %out  i32 1, label %rest ], !prof !2
rest:
  call void @note(i32 %x)
  br label %out
out:
  %r = phi i32 [ 1, %entry ], [ 2, %second ], [ 3, %third ], [ 4, %rest ]
  ret i32 %r
}

!0 = !{!"branch_weights", i32 10, i32 90}
!1 = !{!"branch_weights", i32 70, i32 20}
!2 = !{!"branch_weights", i32 40, i32 30, i32 0}
