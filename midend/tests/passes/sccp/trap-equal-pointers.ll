; The end of one object may be the start of another. A function has no such neighbour.
; check: store i32 1, ptr %p
; check: call void @note(i32 2)
; input: none
@g = global i32 0

define void @f(ptr %p, ptr %callee) {
entry:
  %is.g = icmp eq ptr %p, @g
  br i1 %is.g, label %data, label %second
data:
  store i32 1, ptr %p
  ret void
second:
  %is.note = icmp eq ptr %callee, @note
  br i1 %is.note, label %code, label %exit
code:
  call void %callee(i32 2)
  ret void
exit:
  ret void
}

declare void @note(i32)
