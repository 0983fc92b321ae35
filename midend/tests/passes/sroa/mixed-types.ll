; A double is read over two floats, and a byte from the middle of one.
; not: alloca
define i64 @f(float %a, float %b, i8 %fill) {
entry:
  %slot = alloca [12 x i8]
  call void @llvm.memset.p0.i64(ptr %slot, i8 %fill, i64 12, i1 false)
  %second = getelementptr inbounds i8, ptr %slot, i64 4
  store float %a, ptr %slot
  store float %b, ptr %second
  %both = load double, ptr %slot
  %odd = getelementptr inbounds i8, ptr %slot, i64 6
  %straddling = load i32, ptr %odd
  %bits = bitcast double %both to i64
  %wide = zext i32 %straddling to i64
  %sum = add i64 %bits, %wide
  ret i64 %sum
}
