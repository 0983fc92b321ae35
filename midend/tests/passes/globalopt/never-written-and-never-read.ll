; check: @size = internal constant
; check: @exported = global
; not: store
@size = internal global i32 64
@calls = internal global i32 0
@exported = global i32 1
define i32 @f(i32 %x) {
entry:
  store i32 %x, ptr @calls
  %a = load i32, ptr @size
  %b = load i32, ptr @exported
  %sum = add i32 %a, %b
  ret i32 %sum
}
