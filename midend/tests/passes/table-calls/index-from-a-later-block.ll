; One call's result is the other's index, and its block comes later in the text.
; check: switch
; check: switch
@steps = internal constant [2 x ptr] [ptr @zero, ptr @one]
define internal i64 @zero() {
entry:
  ret i64 0
}
define internal i64 @one() {
entry:
  ret i64 1
}
define i64 @f(i8 %program) {
entry:
  br label %first
second:
  %second.address = getelementptr inbounds ptr, ptr @steps, i64 %index
  %second.step = load ptr, ptr %second.address
  %result = call i64 %second.step()
  %next = lshr i8 %rest, 1
  %more = icmp ne i8 %next, 0
  br i1 %more, label %first, label %exit
first:
  %rest = phi i8 [ %program, %entry ], [ %next, %second ]
  %bit = and i8 %rest, 1
  %wide = zext i8 %bit to i64
  %first.address = getelementptr inbounds ptr, ptr @steps, i64 %wide
  %first.step = load ptr, ptr %first.address
  %index = call i64 %first.step()
  br label %second
exit:
  ret i64 %result
}
