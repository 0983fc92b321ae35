; On the back edge `%i < %n` is about the round before, and says nothing of the next `%i`.
; expect: unchanged
declare i32 @next()

define void @f(i32 %n) {
entry:
  %start = call i32 @next()
  br label %head
head:
  %i = phi i32 [ %start, %entry ], [ %i.up, %body ]
  %last = phi i32 [ %n, %entry ], [ %i, %body ]
  %same = icmp eq i32 %last, %i
  br i1 %same, label %out, label %body
body:
  %i.up = call i32 @next()
  %small = icmp slt i32 %i, %n
  br i1 %small, label %head, label %out
out:
  ret void
}
