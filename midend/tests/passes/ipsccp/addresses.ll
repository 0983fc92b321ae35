; A function pointer becomes a direct call, but a copy has its own address.
; check: call void @note(i32 4)
; check: store i32 4, ptr %copy
@g = internal global i32 0

define internal void @apply(ptr %callee, ptr byval(i32) %copy) {
entry:
  call void %callee(i32 4)
  store i32 4, ptr %copy
  ret void
}

define i32 @f() {
entry:
  call void @apply(ptr @note, ptr byval(i32) @g)
  %kept = load i32, ptr @g
  ret i32 %kept
}

declare void @note(i32)
