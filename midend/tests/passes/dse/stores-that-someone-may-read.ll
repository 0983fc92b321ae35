; expect: unchanged
declare void @look()
define void @partly_overwritten(ptr %p) {
entry:
  store i32 1, ptr %p
  store i16 2, ptr %p
  ret void
}
define void @before_a_call(ptr %p) {
entry:
  store i32 1, ptr %p
  call void @look()
  store i32 2, ptr %p
  ret void
}
define void @on_one_path(i1 %c, ptr %p) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %again, label %exit
again:
  store i32 2, ptr %p
  br label %exit
exit:
  ret void
}
define void @in_an_earlier_round(ptr %a) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %body ]
  %here = getelementptr inbounds i32, ptr %a, i64 %i
  store i16 2, ptr %here
  %done = icmp eq i64 %i, 3
  br i1 %done, label %exit, label %body
body:
  store i8 1, ptr %here
  %next = add nsw i64 %i, 1
  br label %loop
exit:
  ret void
}
