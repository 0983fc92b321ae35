; expect: calls=0
; not: store
define internal i32 @callee(ptr byval([8 x i8]) %copy) {
entry:
  %old = load i32, ptr %copy
  store i32 0, ptr %copy
  ret i32 %old
}
define i32 @f(ptr %p) {
entry:
  %result = call i32 @callee(ptr byval([8 x i8]) %p)
  ret i32 %result
}
