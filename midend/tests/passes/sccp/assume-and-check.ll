; A fact holds only after its assumption or its check.
; expect: keep true true
; expect: checks=1
; check: add nuw nsw i32 %y, 1
; input: 3, 4
define i32 @f(i32 %x, i32 %y) {
entry:
  %early = icmp slt i32 %x, 10
  call void @use(i1 %early)
  %small = icmp slt i32 %x, 5
  call void @llvm.assume(i1 %small)
  %late = icmp slt i32 %x, 10
  call void @use(i1 %late)
  call void @jib.check.index.i32(i32 %y, i32 8)
  call void @jib.check.add.i32(i32 %y, i32 1)
  %sum = add i32 %y, 1
  %fits = icmp ule i32 %sum, 8
  call void @use(i1 %fits)
  ret i32 %sum
}

declare void @use(i1)
