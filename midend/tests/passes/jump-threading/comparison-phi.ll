; Each predecessor branches on its own comparison.
; not: phi i1
declare void @note(i32)

define void @f(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %b
a:
  %first = icmp slt i32 %x, 3
  br label %merge
b:
  %second = icmp slt i32 %y, 5
  br label %merge
merge:
  %flag = phi i1 [ %first, %a ], [ %second, %b ]
  br i1 %flag, label %yes, label %out
yes:
  call void @note(i32 1)
  br label %out
out:
  ret void
}
