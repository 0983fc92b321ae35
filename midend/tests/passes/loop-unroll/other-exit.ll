; The loop mostly ends early. Its 25 rounds are then nearly all the copy's, four at a time.
; passes: loop-unroll,print<block-freq>
; check: frequency = 6.
; input: 0, 100
; input: 5, 7
define i32 @f(i32 %from, i32 %to) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %latch ]
  %is.found = icmp eq i32 %i, 25
  br i1 %is.found, label %exit, label %latch, !prof !1
latch:
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, %to
  br i1 %more, label %loop, label %exit, !prof !2
exit:
  ret i32 %i
}
!0 = !{!"function_entry_count", i64 10000}
!1 = !{!"branch_weights", i32 9990, i32 240010}
!2 = !{!"branch_weights", i32 240000, i32 10}
