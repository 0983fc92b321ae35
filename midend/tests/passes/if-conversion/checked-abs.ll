; The only value that fails the check is negative, so the check moves as it is.
; passes: early-if-conversion
; input: -2147483648
; expect: condbr<=0
; check: (i32 0, i32 %x)
define i32 @f(i32 %x) {
entry:
  %negative = icmp slt i32 %x, 0
  br i1 %negative, label %flip, label %out
flip:
  call void @jib.check.neg(i32 0, i32 %x)
  %flipped = sub nsw i32 0, %x
  br label %out
out:
  %r = phi i32 [ %x, %entry ], [ %flipped, %flip ]
  ret i32 %r
}
