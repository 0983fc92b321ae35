; expect: unchanged
define i32 @f(ptr %p) {
entry:
  store volatile i32 1, ptr %p
  %a = load volatile i32, ptr %p
  %b = load volatile i32, ptr %p
  %sum = add i32 %a, %b
  ret i32 %sum
}
