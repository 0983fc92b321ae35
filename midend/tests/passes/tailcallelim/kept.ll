; A checked sum cannot be regrouped, and a slot that is passed on must outlive the call.
; expect: unchanged
define i32 @checked(i32 %n) {
entry:
  %small = icmp ult i32 %n, 2
  br i1 %small, label %out, label %again
again:
  %half = lshr i32 %n, 1
  %rest = call i32 @checked(i32 %half)
  call void @jib.check.add(i32 %n, i32 %rest)
  %sum = add nsw i32 %n, %rest
  ret i32 %sum
out:
  ret i32 1
}

define i32 @slot(i32 %n, ptr %outer) {
entry:
  %own = alloca i32
  store i32 %n, ptr %own
  %small = icmp ult i32 %n, 2
  br i1 %small, label %out, label %again
again:
  %half = lshr i32 %n, 1
  %rest = call i32 @slot(i32 %half, ptr %own)
  ret i32 %rest
out:
  %r = load i32, ptr %outer
  ret i32 %r
}
