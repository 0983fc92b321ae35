; threshold: fix-irreducible-copy-cost=0
; expect: reducible
; A switch jumps into three blocks of one cycle, into one of them through two cases.
declare void @note(i32)
declare i1 @pick()

define i32 @f(i32 %phase, i32 %x) {
entry:
  switch i32 %phase, label %one [
    i32 1, label %two
    i32 2, label %three
    i32 4, label %three
  ]
one:
  %a = phi i32 [ %x, %entry ], [ %c.up, %three ]
  %a.up = add i32 %a, 1
  br label %two
two:
  %b = phi i32 [ 50, %entry ], [ %a.up, %one ]
  call void @note(i32 %b)
  %b.up = mul i32 %b, 3
  br label %three
three:
  %c = phi i32 [ 90, %entry ], [ 90, %entry ], [ %b.up, %two ]
  %c.up = xor i32 %c, %phase
  %again = call i1 @pick()
  br i1 %again, label %one, label %out
out:
  ret i32 %c.up
}
