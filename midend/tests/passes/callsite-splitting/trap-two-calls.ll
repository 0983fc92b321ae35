; The second call's argument is the first call, which is gone by the time that it is copied.
; expect: calls=4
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
  %zero = icmp eq i32 %mode, 0
  br i1 %zero, label %site, label %other
other:
  br label %site
site:
  %first = call i32 @callee(i32 %mode, i32 %x)
  %second = call i32 @callee(i32 %mode, i32 %first)
  ret i32 %second
}
