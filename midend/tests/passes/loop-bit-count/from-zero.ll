; vectors: sse4
; input: 0
; input: -1
; expect: condbr<=0
; check: ctpop
define i32 @f(i32 %x, i32 %start) {
entry:
  br label %loop
loop:
  %bits = phi i32 [ %x, %entry ], [ %rest, %loop ]
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @jib.check.add(i32 %count, i32 1)
  %next = add nsw i32 %count, 1
  %less = add i32 %bits, -1
  %rest = and i32 %bits, %less
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
