; not: alloca
define i32 @f(i32 %a, i32 %b) {
entry:
  %slot = alloca [12 x i8]
  %second = getelementptr inbounds i8, ptr %slot, i64 4
  %third = getelementptr inbounds i8, ptr %slot, i64 8
  store i32 %a, ptr %slot
  store i32 %b, ptr %second
  call void @llvm.memmove.p0.p0.i64(ptr %second, ptr %slot, i64 8, i1 false)
  %x = load i32, ptr %second
  %y = load i32, ptr %third
  %difference = sub i32 %x, %y
  ret i32 %difference
}
