; not: select
; not: switch
declare void @note(i32)

define void @f(i1 %c, i1 %d) {
entry:
  br i1 %c, label %a, label %merge
a:
  %chosen = select i1 %d, i32 1, i32 2
  br label %merge
merge:
  %code = phi i32 [ 0, %entry ], [ %chosen, %a ]
  switch i32 %code, label %out [ i32 1, label %one  i32 2, label %two ]
one:
  call void @note(i32 1)
  br label %out
two:
  call void @note(i32 2)
  br label %out
out:
  ret void
}
