; The extra entry is cheap, so it is copied and no selector is needed.
; expect: reducible
; expect: condbr<=2
declare void @note(i32)
declare i1 @pick()

define void @f(i1 %odd) {
entry:
  br i1 %odd, label %second, label %first
first:
  call void @note(i32 1)
  br label %second
second:
  call void @note(i32 2)
  %again = call i1 @pick()
  br i1 %again, label %first, label %out
out:
  ret void
}
