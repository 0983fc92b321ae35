; not: switch
; check: icmp ult
declare void @note(i32)

define void @f(i8 %x) {
entry:
  switch i8 %x, label %out [ i8 -1, label %in  i8 0, label %in  i8 1, label %in  i8 7, label %out ]
in:
  call void @note(i32 1)
  br label %out
out:
  ret void
}
