; The index is within bounds only where it is not poison, so the load cannot run ahead as it is.
; check: select i1 %is.set, ptr
; input: 0, 0
; input: 1, 1
; threshold: if-conversion-miss-cost=300
@a = global [4 x i8] c"\00\01\00\01"
define i8 @f(i32 %n, i64 %j) {
entry:
  %is.set = trunc i32 %n to i1
  br i1 %is.set, label %set, label %ahead
set:
  %low = and i64 %j, 3
  %high = or i64 %low, 4096
  call void @use(i32 %n)
  br label %ahead
ahead:
  %i = phi i64 [ %high, %set ], [ poison, %entry ]
  br label %loop
loop:
  %round = phi i8 [ 0, %ahead ], [ %next, %latch ]
  br i1 %is.set, label %read, label %latch
read:
  %shifted = getelementptr i8, ptr @a, i64 %i
  %address = getelementptr i8, ptr %shifted, i64 -4096
  %y = load i8, ptr %address
  br label %latch
latch:
  %step = phi i8 [ %y, %read ], [ 0, %loop ]
  %odd = or i8 %step, 2
  %next = add i8 %round, %odd
  %more = icmp ult i8 %next, 40
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %next
}
declare void @use(i32)
