; expect: calls=0
; expect: checks=1
; not: define internal
define internal i32 @callee(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %keep
flip:
  call void @jib.check.neg(i32 0, i32 %x)
  %flipped = sub nsw i32 0, %x
  ret i32 %flipped
keep:
  ret i32 %x
}
define i32 @f(i32 %x) {
entry:
  %result = call i32 @callee(i32 %x)
  ret i32 %result
}
