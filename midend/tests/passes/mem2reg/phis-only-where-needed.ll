; `%last` changes in the loop but is read only after its own store, so it needs no phi.
; check: phi i32
; not: phi
; not: alloca
define i32 @f(i8 %n) {
entry:
  %sum = alloca i32
  %last = alloca i32
  store i32 1, ptr %sum
  br label %loop
loop:
  %old = load i32, ptr %sum
  %new = add i32 %old, 7
  store i32 %new, ptr %sum
  store i32 %new, ptr %last
  %low = trunc i32 %new to i8
  %done = icmp eq i8 %low, %n
  br i1 %done, label %exit, label %loop
exit:
  %result = load i32, ptr %last
  ret i32 %result
}
