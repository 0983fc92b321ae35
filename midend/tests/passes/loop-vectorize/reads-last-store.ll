; Each round reads what the one before has stored.
; vectors: sse4
; not: load <
@a = global [64 x i32] zeroinitializer
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %p.wide = sext i32 %i to i64
  %p = getelementptr inbounds i32, ptr @a, i64 %p.wide
  %v = load i32, ptr %p
  %w = add i32 %v, %x
  %q = getelementptr inbounds i32, ptr %p, i64 1
  store i32 %w, ptr %q
  %sum.next = xor i32 %sum, %w
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 63
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
