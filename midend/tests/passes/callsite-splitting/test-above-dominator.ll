; A test that both ways have passed tells them nothing apart.
; expect: unchanged
declare void @note(i32)
declare i1 @pick()

define i32 @callee(i32 %mode, i32 %v) {
entry:
  %plain = icmp eq i32 %mode, 0
  %r = select i1 %plain, i32 %v, i32 7
  call void @note(i32 %r)
  ret i32 %r
}

define i32 @f(i32 %mode, i32 %x) {
entry:
  %zero = icmp eq i32 %mode, 0
  br i1 %zero, label %fork, label %out
fork:
  %coin = call i1 @pick()
  br i1 %coin, label %site, label %other
other:
  br label %site
site:
  %r = call i32 @callee(i32 %mode, i32 %x)
  ret i32 %r
out:
  ret i32 0
}
