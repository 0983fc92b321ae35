; Only the member that is used becomes a register.
; check: i64 60
; check: i64 60
define void @f(ptr %p, i32 %x) {
entry:
  %slot = alloca [64 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %slot, ptr %p, i64 64, i1 false)
  store i32 %x, ptr %slot
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %slot, i64 64, i1 false)
  ret void
}
