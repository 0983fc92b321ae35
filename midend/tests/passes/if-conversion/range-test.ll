; expect: condbr<=1
; check: add i8 %ch, -48
; check: icmp ult i8 $(offset=%[a-z0-9.]+), 10
declare void @note(i32)

define void @f(i8 %ch) {
entry:
  %low = icmp slt i8 %ch, 48
  br i1 %low, label %out, label %second
second:
  %inside = icmp sle i8 %ch, 57
  br i1 %inside, label %digit, label %out
digit:
  call void @note(i32 1)
  br label %out
out:
  ret void
}
