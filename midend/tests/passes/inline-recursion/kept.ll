; expect: unchanged
; input: 9
define i32 @callee(i8 %n) noinline {
entry:
  %is.small = icmp slt i8 %n, 2
  br i1 %is.small, label %small, label %large
small:
  ret i32 1
large:
  %one = add nsw i8 %n, -1
  %two = add nsw i8 %n, -2
  %a = call i32 @callee(i8 %one)
  %b = call i32 @callee(i8 %two)
  %sum = add i32 %a, %b
  ret i32 %sum
}
