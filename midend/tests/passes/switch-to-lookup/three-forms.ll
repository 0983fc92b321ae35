; One result is linear, one fits in a word and one needs a table.
; passes: simplifycfg,switch-to-lookup
; check: @switch.table
; not: @switch.table.
; not: switch i8
declare void @note(i32)

define void @f(i8 %k) {
entry:
  switch i8 %k, label %other [ i8 -1, label %a  i8 0, label %b  i8 1, label %c  i8 2, label %d ]
a:
  br label %out
b:
  br label %out
c:
  br label %out
d:
  br label %out
other:
  br label %out
out:
  %linear = phi i32 [ 10, %a ], [ 7, %b ], [ 4, %c ], [ 1, %d ], [ 0, %other ]
  %packed = phi i32 [ 3, %a ], [ 200, %b ], [ 1, %c ], [ 9, %d ], [ 0, %other ]
  %table = phi i32 [ -5, %a ], [ 70000, %b ], [ 1, %c ], [ 9, %d ], [ 0, %other ]
  call void @note(i32 %linear)
  call void @note(i32 %packed)
  call void @note(i32 %table)
  ret void
}
