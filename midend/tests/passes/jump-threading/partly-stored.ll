; One way has just stored the flag, through a phi of addresses; the other reloads it.
; check: load i32, ptr %q
; not: load
declare void @note(i32)

define void @f(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p
  br label %merge
b:
  call void @note(i32 1)
  br label %merge
merge:
  %address = phi ptr [ %p, %a ], [ %q, %b ]
  %flag = load i32, ptr %address
  %clear = icmp eq i32 %flag, 0
  br i1 %clear, label %out, label %set
set:
  call void @note(i32 %flag)
  br label %out
out:
  ret void
}
