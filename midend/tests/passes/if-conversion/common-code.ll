; Both arms compute the address, read it and write it.
; expect: condbr<=0
; check: load
; not: load
; check: store
; not: store
define void @f(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %b
a:
  %first = getelementptr inbounds i8, ptr %p, i64 4
  %x = load i32, ptr %first
  %up = add i32 %x, 1
  store i32 %up, ptr %first
  br label %out
b:
  %second = getelementptr i8, ptr %p, i64 4
  %y = load i32, ptr %second
  %twice = shl i32 %y, 1
  store i32 %twice, ptr %second
  br label %out
out:
  ret void
}
