; One way passes null, and the other a pointer that is not.
; expect: calls=2
; check: @f(
; unordered: call i32 @callee(ptr null)
; unordered: call i32 @callee(ptr nonnull %p)
define i32 @callee(ptr %p) {
entry:
  %none = icmp eq ptr %p, null
  %r = zext i1 %none to i32
  ret i32 %r
}

define i32 @f(ptr %p, i32 %n) {
entry:
  %none = icmp eq ptr %p, null
  br i1 %none, label %site, label %second
second:
  %negative = icmp slt i32 %n, 0
  br i1 %negative, label %site, label %out
site:
  %r = call i32 @callee(ptr %p)
  ret i32 %r
out:
  ret i32 0
}
