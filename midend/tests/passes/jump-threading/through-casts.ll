; expect: condbr<=1
declare void @note(i32)

define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %b
a:
  call void @note(i32 1)
  br label %merge
b:
  call void @note(i32 2)
  br label %merge
merge:
  %code = phi i8 [ -1, %a ], [ 3, %b ]
  %wide = zext i8 %code to i32
  %sum = add i32 %wide, 1
  %full = icmp eq i32 %sum, 256
  br i1 %full, label %yes, label %out
yes:
  call void @note(i32 %sum)
  br label %out
out:
  ret void
}
