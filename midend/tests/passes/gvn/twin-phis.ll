; Both loads get the value that the loop carries, through one web of phis.
; check: loop:
; nextln: phi
; nextln: phi
; not: phi
; check: latch:
; nextln: phi
; not: phi
@size = global i32 5
define i32 @f(i32 %n) {
entry:
  %start = load i32, ptr @size
  br label %loop
loop:
  %i = phi i32 [ %start, %entry ], [ %next, %latch ]
  %first = load i32, ptr @size
  %is.rare = icmp eq i32 %first, %n
  br i1 %is.rare, label %rare, label %latch
rare:
  store i32 %i, ptr @size
  br label %latch
latch:
  %second = load i32, ptr @size
  %next = add i32 %i, 1
  %more = icmp slt i32 %i, %second
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %next
}
