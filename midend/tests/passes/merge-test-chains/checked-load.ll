; The checks fail only if the first test lets them be reached.
; not: select
; check: and i1
; not: select
; input: 0, 0
; input: 0, 1
; input: 1, 0
; input: 0, 7
; input: 1, 7
; input: 1, -5
; input: 0, 2147483647
; input: 1, 2147483647
@a = global [8 x i8] c"\00\01\00\01\00\00\01\00"
@b = global [8 x i8] c"\00\00\01\01\00\01\00\00"
define i32 @f(i32 %n, i32 %j) !prof !0 {
entry:
  %i = and i32 %n, 7
  %wide = zext i32 %i to i64
  %first = getelementptr inbounds i8, ptr @a, i64 %wide
  %x = load i8, ptr %first
  %is.taken = icmp ne i8 %x, 0
  br i1 %is.taken, label %no, label %second, !prof !1
second:
  call void @jib.check.add(i32 %j, i32 1)
  %k = add nsw i32 %j, 1
  call void @jib.check.index(i32 %k, i32 8)
  %index = zext nneg i32 %k to i64
  %address = getelementptr inbounds i8, ptr @b, i64 %index
  %y = load i8, ptr %address
  %is.free = icmp eq i8 %y, 0
  br i1 %is.free, label %yes, label %no, !prof !2
yes:
  ret i32 %k
no:
  ret i32 -1
}
!0 = !{!"function_entry_count", i64 100000}
!1 = !{!"branch_weights", i32 50000, i32 50000}
!2 = !{!"branch_weights", i32 10000, i32 40000}
