; Shift counts, divisors and quotients are checks too. A remainder is small only after its division.
; expect: checks=1
; expect: keep true
; check: call void @jib.check.divisor.i32(i32 %m, i32 0)
define i32 @f(i32 %x, i32 %k, i32 %n, i32 %m) {
entry:
  %low = icmp ult i32 %k, %n
  %high = icmp ule i32 %n, 32
  %both = and i1 %low, %high
  br i1 %both, label %then, label %exit
then:
  call void @jib.check.shift.i32(i32 %k, i32 32)
  %gap = sub i32 %n, %k
  call void @jib.check.divisor.i32(i32 %gap, i32 0)
  call void @jib.check.div.i32(i32 %x, i32 %gap)
  %is.set = icmp ne i32 %m, 0
  call void @use(i1 %is.set)
  call void @jib.check.divisor.i32(i32 %m, i32 0)
  %rest = urem i32 %x, %m
  %is.small = icmp ult i32 %rest, %m
  call void @use(i1 %is.small)
  ret i32 %rest
exit:
  ret i32 0
}
; input: 7, 1, 5, 3

declare void @use(i1)
