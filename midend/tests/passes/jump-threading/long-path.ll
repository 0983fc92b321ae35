; The phi is tested three blocks later.
; expect: condbr<=5
; not: phi
define void @f(i1 %p, i1 %q, i1 %r) {
entry:
  br i1 %p, label %a, label %b
a:
  call void @note(i32 1)
  br label %j
b:
  call void @note(i32 2)
  br label %j
j:
  %v = phi i32 [ 1, %a ], [ 0, %b ]
  br i1 %q, label %k, label %out
k:
  br i1 %r, label %l, label %out
l:
  %w = add i32 %v, 4
  %t = icmp eq i32 %w, 5
  br i1 %t, label %y, label %z
y:
  call void @note(i32 3)
  ret void
z:
  call void @note(i32 4)
  ret void
out:
  ret void
}

declare void @note(i32)
