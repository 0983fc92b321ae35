; check: ret i32 1
; input: 0, 1, 1
define i32 @f(ptr %p, i64 %i, i64 %j) {
entry:
  %first = getelementptr inbounds [12 x i8], ptr %p, i64 %i
  %second = getelementptr inbounds [12 x i8], ptr %p, i64 %j
  %member = getelementptr inbounds i8, ptr %second, i64 8
  store i32 1, ptr %first
  store i32 2, ptr %member
  %value = load i32, ptr %first
  ret i32 %value
}
