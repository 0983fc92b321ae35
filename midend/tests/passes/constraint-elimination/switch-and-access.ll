; A case is an equality, and an access to an object of known size bounds its index.
; expect: true true keep
; input: 4, 9, 2
@table = global [8 x i32] zeroinitializer

define i32 @f(i64 %x, i64 %n, i64 %i) {
entry:
  %below = icmp ult i64 %x, %n
  br i1 %below, label %choose, label %exit
choose:
  switch i64 %x, label %exit [ i64 4, label %four ]
four:
  %roomy = icmp ugt i64 %n, 4
  call void @use(i1 %roomy)
  %at = getelementptr inbounds i32, ptr @table, i64 %i
  %element = load i32, ptr %at
  %inside = icmp ult i64 %i, 8
  call void @use(i1 %inside)
  %early = icmp ult i64 %i, 7
  call void @use(i1 %early)
  ret i32 %element
exit:
  ret i32 0
}

declare void @use(i1)
