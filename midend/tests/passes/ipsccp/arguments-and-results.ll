; Only a function whose calls are all in sight has its parameters bounded.
; expect: true keep keep true keep
define internal i32 @hidden(i32 %x, i32 %k) {
entry:
  %a = icmp ult i32 %x, 8
  call void @use(i1 %a)
  %y = mul i32 %x, %k
  ret i32 %y
}

define i32 @exported(i32 %x) {
entry:
  %a = icmp ult i32 %x, 8
  call void @use(i1 %a)
  ret i32 %x
}

define internal void @taken(i32 %x) {
entry:
  %a = icmp ult i32 %x, 8
  call void @use(i1 %a)
  ret void
}

define void @f(i32 %n) {
entry:
  %low = and i32 %n, 7
  %first = call i32 @hidden(i32 %low, i32 3)
  %second = call i32 @hidden(i32 5, i32 3)
  %third = call i32 @exported(i32 %low)
  call void @taken(i32 %low)
  call void @keep(ptr @taken)
  %a = icmp ule i32 %first, 21
  call void @use(i1 %a)
  %b = icmp ult i32 %second, 10
  call void @use(i1 %b)
  ret void
}

declare void @use(i1)

declare void @keep(ptr)
