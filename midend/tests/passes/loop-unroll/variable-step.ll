; The bound may be too low to move, the step may be huge, and the counter may wrap.
; check: 777
; check: 777
; check: 777
; check: 777
; check: 777
; input: 0, 100, 1
; input: 0, 3, 1
; input: 0, 4, 1
; input: 0, 5, 1
; input: 3, 100, 7
; input: -2147483648, -2147483646, 1
; input: -2147483648, -2147483640, 3
; input: 0, 2000000000, 1000000000
; input: 5, 3, -1
; input: -2147483640, 3, -1
; input: 2147483600, 2147483647, 1
@sum = global i32 0
define i32 @f(i32 %from, i32 %to, i32 %step) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %y, %loop ]
  %y = mul i32 %x, 777
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %to
  br i1 %more, label %loop, label %exit, !prof !1
exit:
  store i32 %next, ptr @sum
  ret i32 %y
}
!0 = !{!"function_entry_count", i64 10000}
!1 = !{!"branch_weights", i32 1000000, i32 10000}
