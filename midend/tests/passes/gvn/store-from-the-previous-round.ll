; check: load
; check: loop:
; not: load
define void @f(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  %value = load i32, ptr %here
  %next = add nsw i64 %i, 1
  %there = getelementptr inbounds i32, ptr %a, i64 %next
  %tripled = mul i32 %value, 3
  store i32 %tripled, ptr %there
  %done = icmp eq i64 %next, 5
  br i1 %done, label %exit, label %loop
exit:
  ret void
}
