; check: define i1 @even
; input: 7
define i1 @even(i8 %n) alwaysinline {
entry:
  %zero = icmp eq i8 %n, 0
  br i1 %zero, label %yes, label %more
yes:
  ret i1 true
more:
  %less = add i8 %n, -1
  %result = call i1 @odd(i8 %less)
  ret i1 %result
}
define i1 @odd(i8 %n) alwaysinline {
entry:
  %zero = icmp eq i8 %n, 0
  br i1 %zero, label %no, label %more
no:
  ret i1 false
more:
  %less = add i8 %n, -1
  %result = call i1 @even(i8 %less)
  ret i1 %result
}
