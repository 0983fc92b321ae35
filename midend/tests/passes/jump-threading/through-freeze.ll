; expect: condbr<=1
declare void @note(i32)

define void @f(i32 %x) {
entry:
  %small = icmp slt i32 %x, 10
  br i1 %small, label %second, label %out
second:
  %smallish = icmp slt i32 %x, 20
  %fixed = freeze i1 %smallish
  br i1 %fixed, label %yes, label %out
yes:
  call void @note(i32 1)
  br label %out
out:
  ret void
}
