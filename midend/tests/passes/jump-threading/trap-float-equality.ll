; Zero equals minus zero, whose bits differ.
; check: icmp eq i64 %bits, 0
declare void @note(i32)

define void @f(double %x) {
entry:
  %zero = fcmp oeq double %x, 0.0
  br i1 %zero, label %merge, label %other
other:
  call void @note(i32 1)
  br label %merge
merge:
  %bits = bitcast double %x to i64
  %clear = icmp eq i64 %bits, 0
  br i1 %clear, label %out, label %set
set:
  call void @note(i32 2)
  br label %out
out:
  ret void
}
