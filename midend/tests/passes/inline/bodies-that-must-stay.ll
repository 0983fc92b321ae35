; check: call i32 @replaceable
; check: call i32 @forbidden
; check: call i64 @other_type
; input: none
define weak i32 @replaceable() {
entry:
  ret i32 1
}
define i32 @forbidden() noinline {
entry:
  ret i32 2
}
define i32 @other_type() {
entry:
  ret i32 3
}
define i64 @f() {
entry:
  %a = call i32 @replaceable()
  %b = call i32 @forbidden()
  %c = call i64 @other_type()
  %sum = add i32 %a, %b
  %wide = zext i32 %sum to i64
  %all = add i64 %wide, %c
  ret i64 %all
}
