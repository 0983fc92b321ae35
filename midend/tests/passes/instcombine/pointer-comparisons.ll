; The end of one slot may be the start of the next, and a weak symbol may be null.
; expect: false true true keep keep
@weak = extern_weak global i32
declare void @use(i1)
define void @f(ptr %p) {
entry:
  %a = alloca i32
  %b = alloca i32
  %same = icmp eq ptr %a, %b
  call void @use(i1 %same)
  %later = getelementptr inbounds i8, ptr %p, i64 4
  %ordered = icmp ult ptr %p, %later
  call void @use(i1 %ordered)
  %inside = getelementptr inbounds i8, ptr %a, i64 2
  %exists = icmp ne ptr %inside, null
  call void @use(i1 %exists)
  %end = getelementptr inbounds i8, ptr %a, i64 4
  %touch = icmp eq ptr %end, %b
  call void @use(i1 %touch)
  %missing = icmp eq ptr @weak, null
  call void @use(i1 %missing)
  ret void
}
