; The index is within bounds only where it is not poison.
; check: select
; input: 0, 0
; input: 1, 1
@a = global [4 x i8] c"\00\01\00\01"
define i32 @f(i32 %n, i32 %j) !prof !0 {
entry:
  %is.set = trunc i32 %n to i1
  br i1 %is.set, label %set, label %first
set:
  %low = and i32 %j, 3
  %high = or i32 %low, 4096
  br label %first
first:
  %i = phi i32 [ %high, %set ], [ poison, %entry ]
  br i1 %is.set, label %second, label %no, !prof !1
second:
  %k = add nsw i32 %i, -4096
  %index = sext i32 %k to i64
  %address = getelementptr inbounds i8, ptr @a, i64 %index
  %y = load i8, ptr %address
  %is.free = icmp eq i8 %y, 0
  br i1 %is.free, label %yes, label %no, !prof !2
yes:
  ret i32 1
no:
  ret i32 -1
}
!0 = !{!"function_entry_count", i64 100000}
!1 = !{!"branch_weights", i32 50000, i32 50000}
!2 = !{!"branch_weights", i32 5000, i32 45000}
