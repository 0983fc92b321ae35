; threshold: fix-irreducible-copy-cost=0
; expect: reducible
; Both arms of a conditional branch lead to the same entry, for each entry of the cycle.
declare void @note(i32)
declare i1 @pick()

define i32 @f(i32 %x, i32 %y) {
entry:
  %g = icmp sgt i32 %x, %y
  br i1 %g, label %east, label %west
east:
  %e = phi i32 [ %x, %entry ], [ %w.up, %to.east ], [ %w.up, %to.east ]
  %e.up = add i32 %e, 2
  call void @note(i32 %e.up)
  %coin.e = call i1 @pick()
  br i1 %coin.e, label %west, label %west
west:
  %w = phi i32 [ %y, %entry ], [ %e.up, %east ], [ %e.up, %east ]
  %w.up = mul i32 %w, 5
  %again = call i1 @pick()
  br i1 %again, label %to.east, label %out
to.east:
  %coin.w = call i1 @pick()
  br i1 %coin.w, label %east, label %east
out:
  ret i32 %w.up
}
