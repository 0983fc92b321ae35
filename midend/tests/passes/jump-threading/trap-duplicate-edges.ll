; Two cases take 10 and 20 runs past the test, which keeps 70 - 30 on its first edge.
; check: !"branch_weights", i32 40, i32 30
declare void @note(i32)

define void @f(i32 %k, i1 %d) !prof !0 {
entry:
  switch i32 %k, label %b [ i32 1, label %merge  i32 5, label %merge ], !prof !1
b:
  call void @note(i32 1)
  br label %merge
merge:
  %flag = phi i1 [ true, %entry ], [ true, %entry ], [ %d, %b ]
  br i1 %flag, label %yes, label %out, !prof !2
yes:
  call void @note(i32 3)
  br label %out
out:
  ret void
}

!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 70, i32 10, i32 20}
!2 = !{!"branch_weights", i32 70, i32 30}
