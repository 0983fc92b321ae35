; check: entry:
; nextln: ret i32 2
declare void @note(i32)

define i32 @f() {
entry:
  br i1 false, label %a, label %b
a:
  br label %merge
b:
  br label %merge
merge:
  %x = phi i32 [ 1, %a ], [ 2, %b ]
  switch i32 %x, label %never [ i32 2, label %out ]
never:
  call void @note(i32 1)
  br label %out
out:
  ret i32 %x
}
