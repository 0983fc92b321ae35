; No round waits for the quotient of the one before.
; expect: condbr<=1
define i32 @f(i32 %seed, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %h = phi i32 [ %seed, %entry ], [ %mixed, %loop ]
  %t = add i32 %i, %c
  %r = srem i32 %t, 1000003
  %q = sdiv i32 %t, 1000003
  %mixed = xor i32 %r, %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %mixed
}
