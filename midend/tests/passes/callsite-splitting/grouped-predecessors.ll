; Two of three ways know the same, and share a copy. The unused result gets no phi.
; expect: calls=2
; check: @f(
; check: site:
; nextln: ret void
declare void @note(i32)

define i32 @callee(i32 %mode, i32 %v) {
entry:
  %plain = icmp eq i32 %mode, 0
  %r = select i1 %plain, i32 %v, i32 7
  call void @note(i32 %r)
  ret i32 %r
}

define void @f(i32 %x) {
entry:
  switch i32 %x, label %a [ i32 1, label %b  i32 2, label %c ]
a:
  br label %site
b:
  br label %site
c:
  br label %site
site:
  %mode = phi i32 [ 0, %a ], [ 5, %b ], [ 0, %c ]
  %r = call i32 @callee(i32 %mode, i32 %x)
  ret void
}
