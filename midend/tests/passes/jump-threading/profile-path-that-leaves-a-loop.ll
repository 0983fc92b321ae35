; The first test has the mean odds of other callers, by which the loop would end after ten rounds.
; The exit's own count says a thousand.
; passes: jump-threading,print<block-freq>
; regex: THOUSAND=\b(99\d|100\d)\b
; check: %loop: frequency
; sameln: $THOUSAND
declare void @use(i32)
define void @f(i32 %n) !prof !0 {
entry:
  %start = and i32 %n, 15
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %latch ]
  %some = icmp sgt i32 %i, 0
  br i1 %some, label %work, label %latch, !prof !1
work:
  call void @use(i32 %i)
  br label %latch
latch:
  %next = add nsw i32 %i, -1
  %more = icmp sgt i32 %i, 1
  br i1 %more, label %loop, label %exit, !prof !2
exit:
  ret void
}
!0 = !{!"function_entry_count", i64 1}
!1 = !{!"branch_weights", i32 9, i32 1}
!2 = !{!"branch_weights", i32 999, i32 1}
