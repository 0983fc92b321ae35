; Two cursors that close in, a write cursor behind a read cursor, a counter that falls by a variable
; step, and a window that halves.
; expect: true true true keep true true
; input: 9
define void @closing(i64 %n) {
entry:
  br label %loop
loop:
  %low = phi i64 [ 0, %entry ], [ %low.next, %body ]
  %high = phi i64 [ %n, %entry ], [ %high.next, %body ]
  %more = icmp ult i64 %low, %high
  br i1 %more, label %body, label %exit
body:
  %high.next = add i64 %high, -1
  %a = icmp ult i64 %low, %n
  call void @use(i1 %a)
  %b = icmp ult i64 %high.next, %n
  call void @use(i1 %b)
  %low.next = add i64 %low, 1
  br label %loop
exit:
  ret void
}

define void @compacting(i64 %n) {
entry:
  br label %loop
loop:
  %read = phi i64 [ 0, %entry ], [ %read.next, %body ]
  %write = phi i64 [ 0, %entry ], [ %write.next, %body ]
  %more = icmp ult i64 %read, %n
  br i1 %more, label %body, label %exit
body:
  %a = icmp ult i64 %write, %n
  call void @use(i1 %a)
  %b = icmp ult i64 %write, %read
  call void @use(i1 %b)
  %element = call i32 @next()
  %is.kept = icmp ne i32 %element, 0
  %step = zext i1 %is.kept to i64
  %write.next = add i64 %write, %step
  %read.next = add i64 %read, 1
  br label %loop
exit:
  ret void
}

define void @falling(i32 %n) {
entry:
  br label %loop
loop:
  %left = phi i32 [ %n, %entry ], [ %left.next, %body ]
  %step = call i32 @next()
  %fits = icmp ule i32 %step, %left
  br i1 %fits, label %body, label %exit
body:
  %left.next = sub i32 %left, %step
  %a = icmp ule i32 %left.next, %n
  call void @use(i1 %a)
  br label %loop
exit:
  ret void
}

define void @halving(i64 %n) {
entry:
  br label %loop
loop:
  %base = phi i64 [ 0, %entry ], [ %base.next, %body ]
  %size = phi i64 [ %n, %entry ], [ %size.next, %body ]
  %more = icmp ugt i64 %size, 1
  br i1 %more, label %body, label %exit
body:
  %half = lshr i64 %size, 1
  %middle = add i64 %base, %half
  %a = icmp ult i64 %middle, %n
  call void @use(i1 %a)
  %element = call i32 @next()
  %is.left = icmp sgt i32 %element, 0
  %base.next = select i1 %is.left, i64 %base, i64 %middle
  %size.next = sub i64 %size, %half
  br label %loop
exit:
  ret void
}

declare void @use(i1)

declare i32 @next()
