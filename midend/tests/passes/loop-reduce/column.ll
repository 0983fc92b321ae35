; The multiplication becomes a step of a pointer.
; passes: loop-reduce,adce
; check: phi ptr
; not: mul
@a = global [64 x i32] zeroinitializer
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %row = mul nsw i32 %i, 7
  %p.wide = sext i32 %row to i64
  %p = getelementptr inbounds i32, ptr @a, i64 %p.wide
  %v = load i32, ptr %p
  %sum.next = add i32 %sum, %v
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 9
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
