; The load stays above the store that may change it.
; check: load
; check: rare:
; check: mul
define i32 @f(i1 %c, i32 %a, ptr %p, ptr %q) {
entry:
  %product = mul i32 %a, %a
  %old = load i32, ptr %p
  store i32 0, ptr %q
  br i1 %c, label %rare, label %exit
rare:
  %sum = add i32 %product, %old
  ret i32 %sum
exit:
  ret i32 0
}
