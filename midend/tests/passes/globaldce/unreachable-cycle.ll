; check: @listed
; not: @ping
; not: @pong
@list = global ptr @listed
define internal void @listed() {
entry:
  ret void
}
define internal void @ping() {
entry:
  call void @pong()
  ret void
}
define internal void @pong() {
entry:
  call void @ping()
  ret void
}
