; The default and the shared cases of one switch decide the next.
; expect: condbr<=1
define void @f(i32 %x) {
entry:
  switch i32 %x, label %d [ i32 1, label %a  i32 2, label %a i32 5, label %b ]
a:
  call void @note(i32 1)
  br label %j
b:
  call void @note(i32 2)
  br label %j
d:
  call void @note(i32 9)
  br label %j
j:
  switch i32 %x, label %z [ i32 1, label %y  i32 2, label %y i32 5, label %w ]
y:
  call void @note(i32 3)
  ret void
w:
  call void @note(i32 5)
  ret void
z:
  call void @note(i32 4)
  ret void
}

declare void @note(i32)
