; check: call void @stop()
; nextln: unreachable
; not: @note(i32 1)
declare void @note(i32)
declare void @stop() noreturn

define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %out
a:
  call void @stop()
  call void @note(i32 1)
  br label %out
out:
  ret void
}
