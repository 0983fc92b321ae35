; not: xor
declare void @note(i32)

define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %merge
a:
  call void @note(i32 1)
  br label %merge
merge:
  %flip = phi i1 [ false, %entry ], [ true, %a ]
  %flag = xor i1 %flip, %d
  br i1 %flag, label %yes, label %out
yes:
  call void @note(i32 2)
  br label %out
out:
  ret void
}
