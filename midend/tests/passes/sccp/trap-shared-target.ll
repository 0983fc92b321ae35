; The target has another way in, so the fact serves only the phi's input on that edge.
; expect: keep
; check: phi i32 [ 7, %entry ], [ %y, %other ]
define i32 @f(i32 %x, i32 %y) {
entry:
  %is.seven = icmp eq i32 %x, 7
  br i1 %is.seven, label %join, label %other
other:
  br label %join
join:
  %merged = phi i32 [ %x, %entry ], [ %y, %other ]
  %again = icmp eq i32 %x, 7
  call void @use(i1 %again)
  ret i32 %merged
}

declare void @use(i1)
