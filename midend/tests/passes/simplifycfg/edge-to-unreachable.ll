; The undefined edge becomes an assumption, but the one to a failing check stays.
; expect: condbr<=1
; expect: checks=1
; check: @llvm.assume(i1 %c)
declare void @llvm.assume(i1)

define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %second, label %never
second:
  br i1 %d, label %out, label %trap
trap:
  call void @jib.check.unreachable(i32 0, i32 0)
  unreachable
never:
  unreachable
out:
  ret void
}
