; A single case gives a constant, shared cases a set, and the default excludes them all.
; expect: false true keep false keep
; check: call void @note(i32 8)
; not: i32 20, label
define void @f(i32 %raw) {
entry:
  %x = and i32 %raw, 15
  switch i32 %x, label %default [ i32 7, label %single i32 2, label %shared i32 4, label %shared i32 20, label %shared ]
single:
  %y = add i32 %x, 1
  call void @note(i32 %y)
  ret void
shared:
  %a = icmp eq i32 %x, 3
  call void @use(i1 %a)
  %b = icmp ult i32 %x, 5
  call void @use(i1 %b)
  %c = icmp eq i32 %x, 2
  call void @use(i1 %c)
  ret void
default:
  %d = icmp eq i32 %x, 4
  call void @use(i1 %d)
  %e = icmp eq i32 %x, 5
  call void @use(i1 %e)
  ret void
}

declare void @use(i1)

declare void @note(i32)
