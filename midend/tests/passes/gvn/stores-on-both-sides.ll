; check: phi i16
; not: load
define i16 @f(i1 %c, ptr %p, i32 %x) {
entry:
  %upper = getelementptr inbounds i8, ptr %p, i64 2
  br i1 %c, label %whole, label %filled
whole:
  store i32 %x, ptr %p
  br label %join
filled:
  call void @llvm.memset.p0.i64(ptr %p, i8 7, i64 16, i1 false)
  br label %join
join:
  %value = load i16, ptr %upper
  ret i16 %value
}
