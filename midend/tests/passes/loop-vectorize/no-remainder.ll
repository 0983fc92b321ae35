; The vector loop may bail out, but does all rounds as a rule, so the original runs hardly any.
; passes: loop-vectorize,print<block-freq>
; vectors: sse4
; check: %loop: frequency = 0.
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
  call void @jib.check.add(i32 %v, i32 %x)
  %w = add nsw i32 %v, %x
  store i32 %w, ptr %p
  %sum.next = xor i32 %sum, %w
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 64
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}
