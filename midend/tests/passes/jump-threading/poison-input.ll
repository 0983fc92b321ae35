; A branch on poison may go either way.
; expect: condbr<=2
; not: phi
define void @f(i1 %p, i1 %c) {
entry:
  br i1 %p, label %a, label %j
a:
  call void @note(i32 1)
  br label %j
j:
  %v = phi i1 [ poison, %a ], [ %c, %entry ]
  br i1 %v, label %y, label %z
y:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
