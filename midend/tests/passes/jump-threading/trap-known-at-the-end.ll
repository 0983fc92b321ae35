; The condition holds only where the assumption is sure to be reached, and the assumption stays.
; expect: keep true
; check: @llvm.assume(i1 %small)
declare void @llvm.assume(i1)
declare void @use(i1)

define void @f(i32 %x) {
entry:
  %small = icmp slt i32 %x, 10
  call void @use(i1 %small)
  call void @llvm.assume(i1 %small)
  br i1 %small, label %yes, label %out
yes:
  call void @use(i1 %small)
  br label %out
out:
  ret void
}
