; check: add i8 %a, %b
; check: sext i8 %a
; not: nneg
define i16 @f(i8 %a, i8 %b) {
entry:
  %promised = add nsw i8 %a, %b
  %positive = zext nneg i8 %a to i16
  %plain = add i8 %b, %a
  %signed = sext i8 %a to i16
  %wide = zext i8 %plain to i16
  %sum = add i16 %wide, %signed
  ret i16 %sum
}
