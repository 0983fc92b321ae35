; The first round's test is known, but skipping it would give the loop a second way in.
; expect: reducible
; expect: condbr<=3
declare void @note(i32)
declare i1 @pick()

define void @f(i32 %n) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %i.up, %latch ]
  %first = icmp eq i32 %i, 0
  br i1 %first, label %open, label %middle
open:
  %coin = call i1 @pick()
  br i1 %coin, label %middle, label %latch
middle:
  call void @note(i32 %i)
  br label %latch
latch:
  %i.up = add i32 %i, 1
  %again = icmp slt i32 %i.up, %n
  br i1 %again, label %head, label %out
out:
  ret void
}
