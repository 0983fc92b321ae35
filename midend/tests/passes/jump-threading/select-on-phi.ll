; not: select
; expect: condbr<=1
declare void @note(i32)

define i32 @f(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %merge
a:
  call void @note(i32 1)
  br label %merge
merge:
  %first = phi i1 [ true, %entry ], [ false, %a ]
  %r = select i1 %first, i32 %x, i32 %y
  ret i32 %r
}
