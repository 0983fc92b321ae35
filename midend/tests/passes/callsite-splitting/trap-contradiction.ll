; One way has found the argument to be both 1 and 2; the nearer test counts.
; check: call i32 @callee(i32 2, i32 %x)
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
  %one = icmp eq i32 %mode, 1
  br i1 %one, label %second, label %site
second:
  %two = icmp eq i32 %mode, 2
  br i1 %two, label %site, label %out
site:
  %r = call i32 @callee(i32 %mode, i32 %x)
  ret i32 %r
out:
  ret i32 0
}
