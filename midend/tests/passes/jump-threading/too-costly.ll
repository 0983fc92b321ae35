; expect: unchanged
declare void @note(i32)

define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %merge
a:
  call void @note(i32 1)
  br label %merge
merge:
  %flag = phi i1 [ true, %entry ], [ false, %a ]
  call void @note(i32 2)
  call void @note(i32 3)
  br i1 %flag, label %yes, label %out
yes:
  call void @note(i32 4)
  br label %out
out:
  ret void
}
