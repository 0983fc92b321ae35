; The complement of 1 is not 0.
; expect: condbr<=1
declare void @note(i32)

define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %merge
a:
  call void @note(i32 1)
  br label %merge
merge:
  %x = phi i8 [ 1, %entry ], [ -1, %a ]
  %not = xor i8 %x, -1
  %clear = icmp eq i8 %not, 0
  br i1 %clear, label %out, label %set
set:
  call void @note(i32 2)
  br label %out
out:
  ret void
}
