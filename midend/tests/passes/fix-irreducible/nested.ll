; An entry of the outer cycle is also an entry of the one inside it.
; threshold: fix-irreducible-copy-cost=0
; expect: reducible
declare void @note(i32)
declare i32 @next()
declare i1 @pick()

define i32 @f(i32 %k) {
entry:
  switch i32 %k, label %a [ i32 1, label %b  i32 2, label %c ]
a:
  %x = phi i32 [ 1, %entry ], [ %y, %b ], [ %z, %c ]
  call void @note(i32 %x)
  %from.a = call i32 @next()
  switch i32 %from.a, label %out [ i32 1, label %b  i32 2, label %c ]
b:
  %y = phi i32 [ 2, %entry ], [ %from.a, %a ], [ %z, %c ]
  call void @note(i32 %y)
  %from.b = call i1 @pick()
  br i1 %from.b, label %a, label %c
c:
  %z = phi i32 [ 3, %entry ], [ %x, %a ], [ %y, %b ]
  call void @note(i32 %z)
  %from.c = call i1 @pick()
  br i1 %from.c, label %a, label %b
out:
  ret i32 %x
}
