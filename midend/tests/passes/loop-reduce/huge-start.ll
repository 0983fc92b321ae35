; The counter's start has a coefficient that is too large to be scaled exactly.
; check: getelementptr i64
; input: 0, 0
@a = global [8 x i64] zeroinitializer
define i64 @f(i64 %x, i64 %y) {
entry:
  %high = shl nsw i64 %x, 40
  %both = add nsw i64 %high, %y
  %start = shl nsw i64 %both, 39
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %i = phi i64 [ %start, %entry ], [ %i.next, %loop ]
  %p = getelementptr inbounds i64, ptr @a, i64 %k
  store i64 %i, ptr %p
  %k.next = add nsw i64 %k, 1
  %i.next = add nsw i64 %i, 1
  %more = icmp slt i64 %i.next, 8
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %k
}
