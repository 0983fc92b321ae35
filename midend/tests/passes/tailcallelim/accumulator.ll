; not: call
define i32 @f(i32 %n, i32 %k) {
entry:
  %small = icmp ult i32 %n, 2
  br i1 %small, label %out, label %again
again:
  %half = lshr i32 %n, 1
  %rest = call i32 @f(i32 %half, i32 %n)
  %product = mul i32 %k, %rest
  br label %out
out:
  %r = phi i32 [ %k, %entry ], [ %product, %again ]
  ret i32 %r
}
