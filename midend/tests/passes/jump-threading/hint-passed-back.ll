; The way that forces the unlikely outcome is unlikely itself.
; check: br i1 %c, label %rare, label $(other=%[a-z0-9.]+), !prof
declare void @note(i32)

define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %merge, label %b
b:
  call void @note(i32 1)
  br label %merge
merge:
  %flag = phi i1 [ true, %entry ], [ %d, %b ]
  br i1 %flag, label %rare, label %out, !prof !0
rare:
  call void @note(i32 2)
  br label %out
out:
  ret void
}

!0 = !{!"branch_weights", i32 1, i32 2000}
