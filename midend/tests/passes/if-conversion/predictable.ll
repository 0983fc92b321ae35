; expect: unchanged
define i32 @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %rare, label %out, !prof !0
rare:
  %up = add i32 %x, 1
  br label %out
out:
  %r = phi i32 [ %x, %entry ], [ %up, %rare ]
  ret i32 %r
}

!0 = !{!"branch_weights", i32 1, i32 999}
