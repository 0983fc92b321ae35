; passes: function-attrs,adce
; check: @f(
; not: @wrapping
; check: @checked
define i32 @wrapping(i32 %x) {
entry:
  %sum = add i32 %x, 1
  ret i32 %sum
}
define i32 @checked(i32 %x) {
entry:
  call void @jib.check.add(i32 %x, i32 1)
  ret i32 %x
}
define void @f(i32 %x) {
entry:
  %a = call i32 @wrapping(i32 %x)
  %b = call i32 @checked(i32 %x)
  ret void
}
