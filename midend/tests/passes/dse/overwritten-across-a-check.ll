; not: store i32 1
; check: store i32 2
define void @f(i1 %c, ptr %p, i64 %i) {
entry:
  store i32 1, ptr %p
  call void @jib.check.index(i64 %i, i64 4)
  br i1 %c, label %word, label %long
word:
  store i32 2, ptr %p
  ret void
long:
  store i64 3, ptr %p
  ret void
}
