; A tenth has no exact float or reciprocal.
; check: fmul float %x
; check: fmul double
; check: fdiv double
define float @narrowed(float %x) {
entry:
  %wide = fpext float %x to double
  %quarter = fdiv double %wide, 4.0
  %result = fptrunc double %quarter to float
  ret float %result
}
define float @tenth(float %x) {
entry:
  %wide = fpext float %x to double
  %scaled = fmul double %wide, 0x3FB999999999999A
  %result = fptrunc double %scaled to float
  ret float %result
}
define double @by_ten(double %x) {
entry:
  %result = fdiv double %x, 10.0
  ret double %result
}
