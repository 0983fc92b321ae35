; not: alloca
define i8 @f(i1 %c, i8 %x) {
entry:
  %slot = alloca i8
  store i8 %x, ptr %slot
  br i1 %c, label %a, label %b
a:
  %first = load i8, ptr %slot
  %more = add i8 %first, 3
  store i8 %more, ptr %slot
  br label %b
b:
  %second = load i8, ptr %slot
  %done = icmp ult i8 %second, 4
  br i1 %done, label %exit, label %a
exit:
  ret i8 %second
}
