; Three copies for the usual bound, and the loop for any other.
; expect: checks=4
; input: 3
; input: 2
; input: 4
; input: -1
; input: 9
define i32 @f(i32 %n, i32 %seed) !prof !0 {
entry:
  br label %test
test:
  %k = phi i32 [ 0, %entry ], [ %next, %body ]
  %x = phi i32 [ %seed, %entry ], [ %y, %body ]
  %more = icmp slt i32 %k, %n
  br i1 %more, label %body, label %exit, !prof !1
body:
  call void @jib.check.add(i32 %x, i32 %n)
  %y = add nsw i32 %x, %n
  %next = add nsw i32 %k, 1
  br label %test
exit:
  ret i32 %x
}
!0 = !{!"function_entry_count", i64 10000}
!1 = !{!"branch_weights", i32 30000, i32 10000}
