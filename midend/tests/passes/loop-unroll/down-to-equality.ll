; check: 777
; check: 777
; check: 777
; check: 777
; check: 777
; input: 100, 0
; input: 5, 1
; input: 4, 1
; input: 3, -9
; input: -2, -9
; input: -1, -2
@sum = global i32 0
define i32 @f(i32 %from, i32 %to, i32 %step) !prof !0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %x = phi i32 [ 1, %entry ], [ %y, %loop ]
  %y = mul i32 %x, 777
  %next = add i32 %i, -1
  %more = icmp ne i32 %next, %to
  br i1 %more, label %loop, label %exit, !prof !1
exit:
  store i32 %next, ptr @sum
  ret i32 %y
}
!0 = !{!"function_entry_count", i64 10000}
!1 = !{!"branch_weights", i32 1000000, i32 10000}
