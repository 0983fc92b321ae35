; check: icmp eq i32 %k, 3
; check: !"branch_weights", i32 80, i32 20
define i32 @f(i32 %k) {
entry:
  switch i32 %k, label %out [ i32 1, label %a  i32 2, label %a  i32 3, label %b  i32 4, label %a ], !prof !0
a:
  br label %out
b:
  br label %out
out:
  %r = phi i32 [ 0, %entry ], [ 1, %a ], [ 2, %b ]
  ret i32 %r
}

!0 = !{!"branch_weights", i32 5, i32 5, i32 5, i32 80, i32 5}
