; Both entries loop on themselves, so whichever is the header has its self edge rerouted.
; threshold: fix-irreducible-copy-cost=0
; expect: reducible
declare void @note(i32)
declare i32 @next()
declare i1 @pick()

define i32 @f(i1 %odd, i32 %x) {
entry:
  br i1 %odd, label %a, label %b
a:
  %p = phi i32 [ %x, %entry ], [ %p.up, %a ], [ %q, %b ]
  %p.up = add i32 %p, 1
  call void @note(i32 %p)
  %from.a = call i1 @pick()
  br i1 %from.a, label %a, label %b
b:
  %q = phi i32 [ 9, %entry ], [ %q.up, %b ], [ %p, %a ]
  %q.up = mul i32 %q, 3
  call void @note(i32 %q)
  %from.b = call i32 @next()
  switch i32 %from.b, label %out [ i32 0, label %a  i32 1, label %b ]
out:
  ret i32 %q
}
