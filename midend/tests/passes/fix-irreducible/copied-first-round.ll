; Duff's device keeps its whole body as the loop, with no selector, though that takes larger copies.
; threshold: fix-irreducible-copy-cost=1
; expect: reducible
; expect: condbr<=3
; check: br i1 %more, label %three
; input: 7, 1
define i32 @f(i8 %n, i32 %x) {
entry:
  %odd = urem i8 %n, 3
  %rounds = udiv i8 %n, 3
  switch i8 %odd, label %three [ i8 1, label %one
                                 i8 2, label %two ]
three:
  %left.3 = phi i8 [ %rounds, %entry ], [ %left, %one ]
  %x.3 = phi i32 [ %x, %entry ], [ %c, %one ]
  %a.half = mul i32 %x.3, 3
  %a = add i32 %a.half, 1
  br label %two
two:
  %left.2 = phi i8 [ %rounds, %entry ], [ %left.3, %three ]
  %x.2 = phi i32 [ %x, %entry ], [ %a, %three ]
  %b.half = mul i32 %x.2, 5
  %b = add i32 %b.half, 2
  br label %one
one:
  %left.1 = phi i8 [ %rounds, %entry ], [ %left.2, %two ]
  %x.1 = phi i32 [ %x, %entry ], [ %b, %two ]
  %c = mul i32 %x.1, 7
  %left = add i8 %left.1, -1
  %more = icmp sgt i8 %left, 0
  br i1 %more, label %three, label %exit
exit:
  ret i32 %c
}
