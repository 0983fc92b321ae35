; The head has just stored there, so storing again on both ways is safe.
; expect: condbr<=0
define void @f(ptr %p, i32 %x, i32 %y) {
entry:
  store i32 %x, ptr %p
  %smaller = icmp slt i32 %y, %x
  br i1 %smaller, label %better, label %out
better:
  store i32 %y, ptr %p
  br label %out
out:
  ret void
}
