; Only the first round can go either way, as at the hub of a loop with two entries.
; input: 0, 5
; input: 1, 5
; not: phi i1
define i32 @f(i1 %resume, i32 %n) {
entry:
  br label %hub
hub:
  %skip = phi i1 [ %resume, %entry ], [ false, %second ]
  %i = phi i32 [ 0, %entry ], [ %next, %second ]
  br i1 %skip, label %second, label %first
first:
  call void @use(i32 %i)
  br label %second
second:
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, %n
  br i1 %more, label %hub, label %exit
exit:
  ret i32 %next
}
declare void @use(i32)
