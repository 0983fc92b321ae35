; 32 bits hold ten decimal digits, and 32 set bits.
; expect: true keep true keep
; input: -1
define void @digits(i32 %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %count.next, %loop ]
  %rest = phi i32 [ %x, %entry ], [ %rest.next, %loop ]
  %a = icmp ult i32 %count, 10
  call void @use(i1 %a)
  %b = icmp ult i32 %count, 9
  call void @use(i1 %b)
  %count.next = add i32 %count, 1
  %rest.next = udiv i32 %rest, 10
  %more = icmp ne i32 %rest.next, 0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @bits(i32 %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %count.next, %body ]
  %rest = phi i32 [ %x, %entry ], [ %rest.next, %body ]
  %more = icmp ne i32 %rest, 0
  br i1 %more, label %body, label %exit
body:
  %count.next = add nsw i32 %count, 1
  %less = add i32 %rest, -1
  %rest.next = and i32 %rest, %less
  br label %loop
exit:
  %a = icmp sle i32 %count, 32
  call void @use(i1 %a)
  %b = icmp slt i32 %count, 32
  call void @use(i1 %b)
  ret void
}

declare void @use(i1)
