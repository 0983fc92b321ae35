; passes: inferattrs,constraint-elimination
; expect: true keep true
; input: none
define void @f(ptr %text, i64 %limit) {
entry:
  %length = call i64 @strnlen(ptr %text, i64 %limit)
  %a = icmp ule i64 %length, %limit
  call void @use(i1 %a)
  %byte = call i32 @getchar()
  %b = icmp ult i32 %byte, 256
  call void @use(i1 %b)
  %c = icmp slt i32 %byte, 256
  call void @use(i1 %c)
  ret void
}

declare i64 @strnlen(ptr, i64)
declare i32 @getchar()

declare void @use(i1)
