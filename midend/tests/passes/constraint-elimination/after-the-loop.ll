; A counter has passed its limit only if the loop never ran, and then nothing was found in it.
; expect: keep true
define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %last = phi i32 [ -1, %entry ], [ %last.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %element = call i32 @next()
  %matches = icmp ne i32 %element, 0
  %last.next = select i1 %matches, i32 %i, i32 %last
  %i.next = add nsw i32 %i, 1
  br label %loop
done:
  %a = icmp sle i32 %i, %n
  call void @use(i1 %a)
  %is.found = icmp sge i32 %last, 0
  br i1 %is.found, label %found, label %exit
found:
  %b = icmp slt i32 %last, %n
  call void @use(i1 %b)
  br label %exit
exit:
  ret void
}

declare void @use(i1)

declare i32 @next()
