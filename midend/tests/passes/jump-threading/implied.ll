; The second test follows from the false edge of the first, however far back that is.
; expect: condbr<=1
declare void @note(i32)

define void @f(i32 %x) {
entry:
  %small = icmp slt i32 %x, 10
  br i1 %small, label %out, label %large
large:
  call void @note(i32 1)
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %never, label %out
never:
  call void @note(i32 2)
  br label %out
out:
  ret void
}
