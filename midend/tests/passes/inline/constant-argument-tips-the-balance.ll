; threshold: inline-threshold=0
; expect: calls=1
declare void @use(i32)
define void @callee(i32 %mode) {
entry:
  switch i32 %mode, label %exit [ i32 1, label %work ]
work:
  call void @use(i32 1)
  call void @use(i32 2)
  br label %exit
exit:
  ret void
}
define void @f(i32 %mode) {
entry:
  call void @callee(i32 0)
  call void @callee(i32 %mode)
  ret void
}
