; check: call void @change()
; nextln: load
; not: load
declare void @change()
define i32 @f(i1 %c, ptr %p) {
entry:
  store i32 5, ptr %p
  br i1 %c, label %side, label %join
side:
  call void @change()
  br label %join
join:
  %value = load i32, ptr %p
  ret i32 %value
}
