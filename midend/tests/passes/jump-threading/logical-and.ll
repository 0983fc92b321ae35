; A range passes through arithmetic and one side of a logical and.
; expect: condbr<=2
; check: br label %z
define void @f(i1 %p, i32 %x, i1 %o) {
entry:
  %c = icmp ult i32 %x, 4
  br i1 %c, label %a, label %j
a:
  call void @note(i32 1)
  br label %j
j:
  %m = mul i32 %x, 3
  %m2 = xor i32 %m, 1
  %t = icmp ugt i32 %m2, 15
  %u = select i1 %t, i1 %o, i1 false
  br i1 %u, label %y, label %z
y:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
