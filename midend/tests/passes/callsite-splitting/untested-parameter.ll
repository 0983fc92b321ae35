; The callee only passes its second parameter on.
; expect: unchanged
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
  %zero = icmp eq i32 %x, 0
  br i1 %zero, label %site, label %other
other:
  call void @note(i32 %x)
  br label %site
site:
  %r = call i32 @callee(i32 %mode, i32 %x)
  ret i32 %r
}
