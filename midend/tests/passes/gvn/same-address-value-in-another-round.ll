; The store of the previous round went to another element.
; check: loop:
; check: load
define i32 @f(ptr %a) {
entry:
  store i32 1, ptr %a
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  %value = load i32, ptr %here
  store i32 9, ptr %here
  %next = add nsw i64 %i, 1
  %done = icmp eq i64 %next, 3
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %value
}
