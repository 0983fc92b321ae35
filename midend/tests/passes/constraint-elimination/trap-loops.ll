; A bound that moves, an exit that is shared, a counter that wraps downwards, a body's fact in the
; header, and a header with a third input.
; expect: keep keep keep keep keep
; input: 3, 1
; input: 2, 0
define void @moving(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %bound = phi i8 [ %n, %entry ], [ %bound.next, %body ]
  %more = icmp ne i8 %i, %bound
  br i1 %more, label %body, label %exit
body:
  %a = icmp ult i8 %i, %bound
  call void @use(i1 %a)
  %i.next = add i8 %i, 1
  %bound.next = add i8 %bound, -1
  br label %loop
exit:
  ret void
}

define void @shared(i8 %n, i1 %skips) {
entry:
  br i1 %skips, label %exit, label %loop
loop:
  %i = phi i8 [ 1, %entry ], [ %i.next, %loop ]
  %i.next = add nuw i8 %i, 1
  %more = icmp ne i8 %i, %n
  br i1 %more, label %loop, label %exit
exit:
  %a = icmp uge i8 %n, 1
  call void @use(i1 %a)
  ret void
}

define void @wrapping(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ %n, %entry ], [ %i.next, %body ]
  %more = icmp sgt i8 %i, -128
  br i1 %more, label %body, label %exit
body:
  %a = icmp sle i8 %i, %n
  call void @use(i1 %a)
  %i.next = add i8 %i, -2
  br label %loop
exit:
  ret void
}

define void @header(i8 %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ]
  %a = icmp slt i8 %i, %n
  call void @use(i1 %a)
  %more = icmp slt i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %i.next = add nsw i8 %i, 1
  br label %loop
exit:
  ret void
}

define void @third(i8 %n, i1 %resets) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %body ], [ -5, %reset ]
  %more = icmp slt i8 %i, %n
  br i1 %more, label %body, label %exit
body:
  %a = icmp sge i8 %i, 0
  call void @use(i1 %a)
  %i.next = add nsw i8 %i, 1
  br i1 %resets, label %reset, label %loop
reset:
  br label %loop
exit:
  ret void
}

declare void @use(i1)
