; A check is a branch too, and goes if ranges decide it.
; expect: checks=1
define void @f(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %then, label %exit
then:
  call void @jib.check.index.i32(i32 %x, i32 10)
  call void @jib.check.index.i32(i32 %x, i32 9)
  br label %exit
exit:
  ret void
}
