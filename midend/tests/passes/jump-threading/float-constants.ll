; Each way in supplies a constant float.
; expect: condbr<=1
define void @f(i1 %p) {
entry:
  br i1 %p, label %a, label %j
a:
  call void @note(i32 1)
  br label %j
j:
  %v = phi double [ 1.0, %a ], [ -1.0, %entry ]
  %t = fcmp olt double %v, 0.0
  br i1 %t, label %y, label %z
y:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
