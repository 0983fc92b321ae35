; check: icmp sgt i64
; not: div
; not: rem
; input: 0, 0
; input: -1, 0
; input: 9223372036854775807, 0
; input: -9223372036854775808, 0
; input: 1000003, -2000006
; input: 1000002, 0
define i64 @f(i64 %seed, i64 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %h = phi i64 [ %seed, %entry ], [ %mixed, %loop ]
  %t = add i64 %h, %c
  %r = srem i64 %t, 1000003
  %q = sdiv i64 %t, 1000003
  %mixed = xor i64 %r, %q
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i64 %mixed
}
