; threshold: fix-irreducible-copy-cost=0
; expect: reducible
; A cycle with two entries whose phis exchange a pair of values on every lap.
declare void @note(i32)
declare i1 @pick()

define i32 @f(i32 %x, i32 %y) {
entry:
  %g = icmp slt i32 %x, %y
  br i1 %g, label %ping, label %pong
ping:
  %a = phi i32 [ %x, %entry ], [ %d, %pong ]
  %b = phi i32 [ %y, %entry ], [ %c, %pong ]
  call void @note(i32 %a)
  %a.up = add i32 %a, 3
  br label %pong
pong:
  %c = phi i32 [ 7, %entry ], [ %a.up, %ping ]
  %d = phi i32 [ %x, %entry ], [ %b, %ping ]
  %again = call i1 @pick()
  br i1 %again, label %ping, label %out
out:
  %r = sub i32 %c, %d
  ret i32 %r
}
