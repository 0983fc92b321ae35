; The address of a function is not null.
; expect: condbr<=1
define void @f(i1 %p, ptr %q) {
entry:
  br i1 %p, label %a, label %j
a:
  call void @note(i32 1)
  br label %j
j:
  %v = phi ptr [ @note, %a ], [ null, %entry ]
  %t = icmp eq ptr %v, null
  br i1 %t, label %y, label %z
y:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
