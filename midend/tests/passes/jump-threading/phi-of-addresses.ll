; Each way in has stored to its own address.
; expect: condbr<=1
define void @f(i1 %p, ptr %x, ptr %y) {
entry:
  br i1 %p, label %a, label %b
a:
  store i32 1, ptr %x
  br label %j
b:
  store i32 0, ptr %y
  br label %j
j:
  %at = phi ptr [ %x, %a ], [ %y, %b ]
  %v = load i32, ptr %at
  %t = icmp eq i32 %v, 1
  br i1 %t, label %yy, label %z
yy:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
