; The sum is dead, but whether it overflows can be observed.
; expect: checks=1
; not: add nsw
define void @f(i32 %a, i32 %b) {
entry:
  call void @jib.check.add(i32 %a, i32 %b)
  %sum = add nsw i32 %a, %b
  ret void
}
