; A pointer that equals a variable's address may be the end of another object.
; expect: unchanged
@cell = global i32 0

define i32 @callee(ptr %p) {
entry:
  %none = icmp eq ptr %p, null
  %r = zext i1 %none to i32
  ret i32 %r
}

define i32 @f(ptr %p) {
entry:
  %same = icmp eq ptr %p, @cell
  br i1 %same, label %site, label %other
other:
  br label %site
site:
  %r = call i32 @callee(ptr %p)
  ret i32 %r
}
