; Three registers are left. The values that only pass through the loop wait in slots.
; threshold: spill-scratch-registers=11
; input: 4, 5, 6
; check: store i32 %x
; check: loop:
; not: load
; not: store
; check: exit:
; check: load i32
define i32 @f(i32 %n, i32 %x, i32 %y) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %mixed = mul i32 %sum, 31
  %sum.next = add i32 %mixed, %i
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %both = mul i32 %x, %y
  %all = add i32 %both, %sum.next
  ret i32 %all
}
