; check: @limited(
; check: ret i32 1
; check: @decayed(
; check: load
; input: 0, 1
define i32 @limited(ptr %p, i64 %i) {
entry:
  %count = getelementptr inbounds i8, ptr %p, i64 16
  store i32 1, ptr %count
  %element = getelementptr inbounds i32, ptr %p, i64 %i, !limit !{i64 4}
  store i32 2, ptr %element
  %value = load i32, ptr %count
  ret i32 %value
}
define i32 @decayed(ptr %p, i64 %i) {
entry:
  %count = getelementptr inbounds i8, ptr %p, i64 16
  store i32 1, ptr %count
  %element = getelementptr inbounds i32, ptr %p, i64 %i
  store i32 2, ptr %element
  %value = load i32, ptr %count
  ret i32 %value
}
