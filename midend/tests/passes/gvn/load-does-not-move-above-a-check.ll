; expect: unchanged
declare void @change()
define i32 @f(i1 %c, ptr %p, i64 %i) {
entry:
  %element = getelementptr inbounds i32, ptr %p, i64 %i
  br i1 %c, label %known, label %other
known:
  store i32 5, ptr %element
  br label %join
other:
  call void @change()
  br label %join
join:
  call void @jib.check.index(i64 %i, i64 4)
  %value = load i32, ptr %element
  ret i32 %value
}
