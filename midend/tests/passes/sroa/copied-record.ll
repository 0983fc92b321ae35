; not: alloca
; check: load float
; not: memcpy
define float @f(ptr %from, ptr %to) {
entry:
  %first = alloca [16 x i8]
  %second = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr %from, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 16, i1 false)
  %member = getelementptr inbounds i8, ptr %second, i64 4
  %value = load float, ptr %member
  store i16 7, ptr %second
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %second, i64 16, i1 false)
  ret float %value
}
