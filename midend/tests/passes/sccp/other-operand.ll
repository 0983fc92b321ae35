; The bound on %x follows that of %n, which is known only after the phi.
; expect: true keep
define void @f(i32 %x, i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %n = phi i32 [ 4, %entry ], [ 9, %other ]
  %below = icmp ult i32 %x, %n
  br i1 %below, label %then, label %exit
then:
  %a = icmp ult i32 %x, 9
  call void @use(i1 %a)
  %b = icmp ult i32 %x, 8
  call void @use(i1 %b)
  br label %exit
exit:
  ret void
}

declare void @use(i1)
