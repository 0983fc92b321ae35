; `buffer[at++]` stores before it checks, but nothing can read the value that fails.
; expect: checks=1
; check: call void @jib.check.index.i32(i32 %old, i32 64)
@at = internal global i32 0

define i32 @f() {
entry:
  %old = load i32, ptr @at
  call void @jib.check.add.i32(i32 %old, i32 1)
  %new = add nsw i32 %old, 1
  store i32 %new, ptr @at
  call void @jib.check.index.i32(i32 %old, i32 64)
  ret i32 %old
}
