; The copies of the header must read both phis before either changes.
; not: switch
declare void @note(i32)
declare i1 @pick()

define i32 @f(i32 %x, i32 %y) {
entry:
  br label %head
head:
  %state = phi i32 [ 0, %entry ], [ 1, %even ], [ 2, %odd ], [ 0, %third ]
  %a = phi i32 [ %x, %entry ], [ %b, %even ], [ %b, %odd ], [ %a, %third ]
  %b = phi i32 [ %y, %entry ], [ %a, %even ], [ %a, %odd ], [ %state, %third ]
  call void @note(i32 %a)
  switch i32 %state, label %third [ i32 0, label %even  i32 1, label %odd ]
even:
  call void @note(i32 %b)
  br label %head
odd:
  call void @note(i32 7)
  br label %head
third:
  %again = call i1 @pick()
  br i1 %again, label %head, label %out
out:
  ret i32 %b
}
