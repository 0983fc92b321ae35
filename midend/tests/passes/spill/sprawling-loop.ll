; With this many calls in a loop, nothing outlasts one in a register.
; threshold: spill-sprawl-calls=2
; check: store i32 %x
; check: loop:
; check: call
; check: load i32
; check: exit:
declare void @callee()
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @callee()
  call void @callee()
  %next = add i32 %i, 1
  %more = icmp slt i32 %next, 5
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %x
}
