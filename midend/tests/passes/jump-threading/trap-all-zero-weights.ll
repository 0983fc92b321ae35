; A block that the profile never saw leave must not get weights made up for it.
; check: !"branch_weights", i32 0, i32 0
declare void @note(i32)

define void @f(i1 %c, i1 %d) !prof !0 {
entry:
  br i1 %c, label %merge, label %b, !prof !1
b:
  call void @note(i32 1)
  br label %merge
merge:
  %flag = phi i1 [ true, %entry ], [ %d, %b ]
  br i1 %flag, label %yes, label %out, !prof !2
yes:
  call void @note(i32 3)
  br label %out
out:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 50, i32 50}
!2 = !{!"branch_weights", i32 0, i32 0}
