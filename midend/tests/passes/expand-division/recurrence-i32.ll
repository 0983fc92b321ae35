; check: icmp sgt i32
; not: div
; not: rem
; input: 0, 0
; input: -1, 0
; input: 2147483647, 0
; input: -2147483648, 0
; input: 1000003, -2000006
; input: 1000002, 0
define i32 @f(i32 %seed, i32 %c) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %h = phi i32 [ %seed, %entry ], [ %mixed, %loop ]
  %t = add i32 %h, %c
  %r = srem i32 %t, 1000003
  %q = sdiv i32 %t, 1000003
  %mixed = xor i32 %r, %q
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 3
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %mixed
}
