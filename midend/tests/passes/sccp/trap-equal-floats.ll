; Minus zero equals zero, and a denormal may equal it too.
; check: ret double 5.0
; check: fdiv double 1.0, %y
; check: ret double %z
define double @f(double %x, double %y, double %z) {
entry:
  %is.normal = fcmp oeq double %x, 2.5
  br i1 %is.normal, label %normal, label %second
normal:
  %twice = fmul double %x, 2.0
  ret double %twice
second:
  %is.zero = fcmp oeq double %y, 0.0
  br i1 %is.zero, label %zero, label %third
zero:
  %inverse = fdiv double 1.0, %y
  ret double %inverse
third:
  %is.other = fcmp une double %z, 0x0000000000000001
  br i1 %is.other, label %exit, label %denormal
denormal:
  ret double %z
exit:
  ret double 0.0
}
