; A select passes no poison on from the arm that it leaves, so that arm's flag says nothing.
; expect: keep
; input: 1, 5, 0
define void @f(i8 %a, i8 %b, i1 %c) {
entry:
  %gap = sub nuw i8 %a, %b
  %chosen = select i1 %c, i8 %gap, i8 0
  %is.small = icmp ult i8 %chosen, 9
  br i1 %is.small, label %then, label %exit
then:
  %ordered = icmp uge i8 %a, %b
  call void @use(i1 %ordered)
  br label %exit
exit:
  ret void
}

declare void @use(i1)
