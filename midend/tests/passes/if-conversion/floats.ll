; On x86-64 a maximum is an instruction, and any other select of floats a branch.
; check: @maximum(
; check: select
; check: @other(
; not: select
define double @maximum(double %x, double %y) {
entry:
  %larger = fcmp ogt double %x, %y
  br i1 %larger, label %first, label %out
first:
  br label %out
out:
  %r = phi double [ %y, %entry ], [ %x, %first ]
  ret double %r
}

define double @other(i1 %c, double %x, double %y) {
entry:
  br i1 %c, label %first, label %out
first:
  br label %out
out:
  %r = phi double [ %y, %entry ], [ %x, %first ]
  ret double %r
}
