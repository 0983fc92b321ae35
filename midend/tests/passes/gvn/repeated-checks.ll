; A swapped sum overflows just the same; a swapped difference does not.
; expect: checks=3
define void @f(i32 %a, i32 %b) {
entry:
  call void @jib.check.add(i32 %a, i32 %b)
  call void @jib.check.add(i32 %b, i32 %a)
  call void @jib.check.sub(i32 %a, i32 %b)
  call void @jib.check.sub(i32 %b, i32 %a)
  ret void
}
