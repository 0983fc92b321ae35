; The constants are chosen by a phi and a select, and too much code follows to copy it.
; expect: calls=3
; unordered: @callee(i32 %e, i32 8)
; unordered: @callee(i32 %e, i32 10)
; unordered: @callee(i32 %e, i32 16)
; input: 1000, 0
; input: 1000, 1
; input: 1000, 2
define internal i32 @callee(i32 %n, i32 %base) {
entry:
  br label %loop
loop:
  %rest = phi i32 [ %n, %entry ], [ %next, %loop ]
  %count = phi i32 [ 0, %entry ], [ %more, %loop ]
  %next = udiv i32 %rest, %base
  %more = add i32 %count, 1
  %done = icmp eq i32 %next, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %more
}
define i32 @f(i32 %n, i32 %kind) {
entry:
  %is.plain = icmp eq i32 %kind, 0
  br i1 %is.plain, label %join, label %other
other:
  %is.hex = icmp eq i32 %kind, 1
  %narrow = select i1 %is.hex, i8 16, i8 8
  %power = zext i8 %narrow to i32
  br label %join
join:
  %base = phi i32 [ 10, %entry ], [ %power, %other ]
  %a = mul i32 %n, %n
  %b = xor i32 %a, %kind
  %c = mul i32 %b, %b
  %d = xor i32 %c, %a
  %e = mul i32 %d, %n
  %digits = call i32 @callee(i32 %e, i32 %base)
  ret i32 %digits
}
