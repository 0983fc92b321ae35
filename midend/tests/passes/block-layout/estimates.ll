; The loop's branch gets weights that favour going round.
; check: br i1 %again, label %loop, label %out, !prof
; check: !"branch_weights", i32 1073741824, i32 71582788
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
