; A state that a case leaves alone is known from the case, and one comes from a select.
; not: switch
declare void @note(i32)
declare i32 @next()
declare i1 @pick()

define void @f() {
entry:
  br label %head
head:
  %state = phi i32 [ 0, %entry ], [ %to, %latch ]
  %ch = call i32 @next()
  %end = icmp eq i32 %ch, 0
  br i1 %end, label %out, label %dispatch
dispatch:
  switch i32 %state, label %out [ i32 0, label %gap  i32 1, label %word  i32 2, label %number ]
gap:
  %small = icmp slt i32 %ch, 3
  %kind = select i1 %small, i32 1, i32 2
  br label %latch
word:
  call void @note(i32 1)
  %stays = call i1 @pick()
  br i1 %stays, label %latch, label %leave
leave:
  br label %latch
number:
  call void @note(i32 2)
  br label %latch
latch:
  %to = phi i32 [ %kind, %gap ], [ %state, %word ], [ 0, %leave ], [ 0, %number ]
  br label %head
out:
  ret void
}
