; expect: calls=2
; check: call i32 @callee(i32 4, i32 %x)
declare void @note(i32)

define i32 @callee(i32 %mode, i32 %v) {
entry:
  %plain = icmp eq i32 %mode, 0
  %r = select i1 %plain, i32 %v, i32 7
  call void @note(i32 %r)
  ret i32 %r
}

define i32 @f(i32 %mode, i32 %x) {
entry:
  switch i32 %mode, label %other [ i32 4, label %site ]
other:
  call void @note(i32 %x)
  br label %site
site:
  %r = call i32 @callee(i32 %mode, i32 %x)
  ret i32 %r
}
