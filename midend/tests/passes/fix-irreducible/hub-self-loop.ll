; threshold: fix-irreducible-copy-cost=0
; expect: reducible
; One entry of the cycle loops on itself, and the value its phi takes on that self edge must survive the rerouting.
declare void @note(i32)
declare i1 @pick()

define i32 @f(i32 %x, i32 %y) {
entry:
  %g = icmp slt i32 %x, %y
  br i1 %g, label %refill, label %drain
refill:
  %stock = phi i32 [ %y, %entry ], [ %left, %check ]
  %topped = add i32 %stock, 10
  br label %drain
drain:
  %level = phi i32 [ %x, %entry ], [ %topped, %refill ], [ %left, %drain ]
  %left = add i32 %level, -1
  call void @note(i32 %left)
  %more = call i1 @pick()
  br i1 %more, label %drain, label %check
check:
  %again = call i1 @pick()
  br i1 %again, label %refill, label %out
out:
  ret i32 %left
}
