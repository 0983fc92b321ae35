; expect: true keep
define void @f(i8 %x, i8 %y) {
entry:
  %exact = trunc nuw i8 %x to i1
  %low = trunc i8 %y to i1
  %both = and i1 %exact, %low
  br i1 %both, label %then, label %exit
then:
  %a = icmp eq i8 %x, 1
  call void @use(i1 %a)
  %b = icmp eq i8 %y, 1
  call void @use(i1 %b)
  br label %exit
exit:
  ret void
}
; input: 1, 3

declare void @use(i1)
