; passes: inferattrs,instcombine
; check: ret i64 2
; check: @llvm.sqrt
; check: call double @sqrt
; input: none
@text = constant [4 x i8] c"abc\00"
declare i64 @strlen(ptr)
declare double @sqrt(double)
define i64 @length() {
entry:
  %rest = getelementptr inbounds i8, ptr @text, i64 1
  %length = call i64 @strlen(ptr %rest)
  ret i64 %length
}
define double @never_negative(double %x) {
entry:
  %square = fmul double %x, %x
  %root = call double @sqrt(double %square)
  ret double %root
}
define double @may_set_errno(double %x) {
entry:
  %root = call double @sqrt(double %x)
  ret double %root
}
