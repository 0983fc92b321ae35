; The depth is widened, and then gets its bound back.
; passes: ipsccp,constraint-elimination
; expect: checks=1
; check: call void @jib.check.index.i32(i32 16, i32 16)
define internal void @descend(i32 %depth) {
entry:
  call void @jib.check.index.i32(i32 %depth, i32 17)
  %more = icmp slt i32 %depth, 16
  br i1 %more, label %deeper, label %exit
deeper:
  %next = add nsw i32 %depth, 1
  call void @descend(i32 %next)
  ret void
exit:
  call void @jib.check.index.i32(i32 %depth, i32 16)
  ret void
}

define void @f() {
entry:
  call void @descend(i32 0)
  ret void
}
