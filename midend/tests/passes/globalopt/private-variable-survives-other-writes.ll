; passes: globalopt,function-attrs,gvn
; check: @spared(
; check: ret i32 1
; check: @touched(
; check: load
@count = internal global i32 0
define internal void @clear(ptr %p) {
entry:
  store i32 0, ptr %p
  ret void
}
define internal void @reset() {
entry:
  store i32 0, ptr @count
  ret void
}
define i32 @spared(ptr %p) {
entry:
  store i32 1, ptr @count
  store i32 2, ptr %p
  call void @clear(ptr %p)
  %value = load i32, ptr @count
  ret i32 %value
}
define i32 @touched() {
entry:
  store i32 1, ptr @count
  call void @reset()
  %value = load i32, ptr @count
  ret i32 %value
}
