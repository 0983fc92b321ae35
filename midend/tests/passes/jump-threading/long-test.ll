; What only serves the branch costs nothing.
; expect: condbr<=2
; not: phi
define void @f(i1 %p, i32 %x) {
entry:
  br i1 %p, label %a, label %j
a:
  call void @note(i32 1)
  br label %j
j:
  %v = phi i32 [ 1, %a ], [ %x, %entry ]
  %1 = add i32 %v, 1
  %2 = mul i32 %1, 3
  %3 = xor i32 %2, 5
  %4 = add i32 %3, 7
  %5 = shl i32 %4, 1
  %6 = sub i32 %5, 3
  %7 = or i32 %6, 64
  %8 = add i32 %7, 64
  %t = icmp eq i32 %8, 9
  br i1 %t, label %y, label %z
y:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
