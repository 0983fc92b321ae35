; The block is its own successor, its phis swap, and one reads the call's last result.
; expect: calls=2
; expect: reducible
declare void @note(i32)
declare i1 @pick()

define i32 @callee(i32 %mode, i32 %v) {
entry:
  %plain = icmp eq i32 %mode, 0
  %r = select i1 %plain, i32 %v, i32 7
  call void @note(i32 %r)
  ret i32 %r
}

define i32 @f(i32 %x, i32 %y) {
entry:
  br label %site
site:
  %mode = phi i32 [ 0, %entry ], [ 1, %site ]
  %a = phi i32 [ %x, %entry ], [ %b, %site ]
  %b = phi i32 [ %y, %entry ], [ %r, %site ]
  %sum = add i32 %a, %b
  %r = call i32 @callee(i32 %mode, i32 %sum)
  call void @note(i32 %sum)
  %again = call i1 @pick()
  br i1 %again, label %site, label %out
out:
  ret i32 %a
}
