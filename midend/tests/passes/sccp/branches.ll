; A bound and a hole coexist, a fact goes back through a sum and a cast, and `or` speaks when false.
; expect: true false keep true true false keep
define void @hole(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  %other = icmp ne i32 %x, 5
  %both = select i1 %small, i1 %other, i1 false
  br i1 %both, label %then, label %exit
then:
  %a = icmp slt i32 %x, 10
  call void @use(i1 %a)
  %b = icmp eq i32 %x, 5
  call void @use(i1 %b)
  %c = icmp eq i32 %x, 6
  call void @use(i1 %c)
  br label %exit
exit:
  ret void
}

define void @carried(i8 %x) {
entry:
  %wide = zext i8 %x to i32
  %offset = add i32 %wide, -48
  %digit = icmp ult i32 %offset, 10
  br i1 %digit, label %then, label %exit
then:
  %a = icmp ule i8 %x, 57
  call void @use(i1 %a)
  br label %exit
exit:
  ret void
}

define void @either(i32 %x, i32 %y) {
entry:
  %p = icmp sgt i32 %x, 3
  %q = icmp slt i32 %y, 0
  %any = or i1 %p, %q
  br i1 %any, label %then, label %else
else:
  %a = icmp sle i32 %x, 3
  call void @use(i1 %a)
  call void @use(i1 %q)
  ret void
then:
  call void @use(i1 %p)
  ret void
}

declare void @use(i1)
