; The check adds zero when its arm is not taken, so it fails exactly when it did.
; input: 2147483647, 1
; input: 2147483647, 50
; expect: condbr<=0
; expect: checks=1
define i32 @f(i32 %sum, i32 %x) {
entry:
  %large = icmp sgt i32 %x, 9
  br i1 %large, label %add, label %out
add:
  call void @jib.check.add(i32 %sum, i32 %x)
  %more = add nsw i32 %sum, %x
  br label %out
out:
  %r = phi i32 [ %sum, %entry ], [ %more, %add ]
  ret i32 %r
}
