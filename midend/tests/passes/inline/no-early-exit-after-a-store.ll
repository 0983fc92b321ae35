; Starting afresh would count twice.
; threshold: inline-threshold=0
; expect: unchanged
declare void @work()
define void @callee(ptr %count) {
entry:
  %old = load i8, ptr %count
  %new = add i8 %old, 1
  store i8 %new, ptr %count
  %none = icmp slt i8 %old, 0
  br i1 %none, label %exit, label %slow
slow:
  call void @work()
  br label %exit
exit:
  ret void
}
define void @f(ptr %count) {
entry:
  call void @callee(ptr %count)
  ret void
}
