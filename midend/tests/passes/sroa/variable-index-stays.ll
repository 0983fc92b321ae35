; expect: unchanged
define i32 @f(i1 %which, i32 %x) {
entry:
  %slot = alloca [8 x i8]
  %index = zext i1 %which to i64
  %element = getelementptr inbounds i32, ptr %slot, i64 %index
  store i32 %x, ptr %element
  %value = load i32, ptr %slot
  ret i32 %value
}
