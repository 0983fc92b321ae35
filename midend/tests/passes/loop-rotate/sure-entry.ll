; The guard never skips the loop, so the test at the bottom goes on twice in three rounds.
; passes: loop-rotate,simplifycfg,print<block-freq>
; check: %body: frequency = 3.0000
define i32 @f(i32 %x) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ %x, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, 3
  br i1 %more, label %body, label %exit, !prof !1
body:
  %sum.next = mul i32 %sum, 31
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %sum
}
!0 = !{!"function_entry_count", i64 100}
!1 = !{!"branch_weights", i32 300, i32 100}
