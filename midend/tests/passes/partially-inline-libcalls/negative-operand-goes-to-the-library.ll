; passes: inferattrs,partially-inline-libcalls
; check: @llvm.sqrt
; check: fcmp olt
; check: call double @sqrt
; input: none
declare double @sqrt(double)
define double @f(double %x) {
entry:
  %root = call double @sqrt(double %x)
  ret double %root
}
