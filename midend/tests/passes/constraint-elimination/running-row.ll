; The start of a row grows by the width, so it is the row's number times the width.
; expect: true keep
; input: 3, 4
define void @f(i32 %h, i32 %w) {
entry:
  %size = mul nsw i32 %h, %w
  %is.wide = icmp sgt i32 %w, 0
  br i1 %is.wide, label %loop, label %exit
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %start = phi i32 [ 0, %entry ], [ %end, %body ]
  %more = icmp slt i32 %i, %h
  br i1 %more, label %body, label %exit
body:
  %end = add nsw i32 %start, %w
  %a = icmp sle i32 %end, %size
  call void @use(i1 %a)
  %b = icmp slt i32 %end, %size
  call void @use(i1 %b)
  %i.next = add nsw i32 %i, 1
  br label %loop
exit:
  ret void
}

declare void @use(i1)
