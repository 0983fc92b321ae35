; The rare branch before the store is left to the call. The one after it has to come along.
; threshold: inline-hot-threshold=0
; threshold: inline-threshold=0
; check: define i32 @f(
; unordered: call i32 @count(
; unordered: i32 777
; input: 0
; input: 1
; input: 2
@total = global i32 0
declare void @use(i32)
define i32 @count(i32 %x) !prof !0 {
entry:
  %odd = icmp eq i32 %x, 1
  br i1 %odd, label %before, label %usual, !prof !1
before:
  call void @use(i32 555)
  ret i32 5
usual:
  %old = load i32, ptr @total
  %new = add i32 %old, 1
  store i32 %new, ptr @total
  %two = icmp eq i32 %x, 2
  br i1 %two, label %after, label %done, !prof !1
after:
  call void @use(i32 777)
  br label %done
done:
  ret i32 %new
}
define i32 @f(i32 %x) !prof !0 {
entry:
  %y = call i32 @count(i32 %x)
  ret i32 %y
}
!0 = !{!"function_entry_count", i64 10000}
!1 = !{!"branch_weights", i32 1, i32 9999}
