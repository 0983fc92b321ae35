; expect: unchanged
declare i1 @pick()

define void @f() {
entry:
  br label %loop
loop:
  %again = call i1 @pick()
  br i1 %again, label %loop, label %out
out:
  ret void
}
