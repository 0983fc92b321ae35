; check: phi i32
; not: poison
define i32 @f(i1 %c, i32 %x) {
entry:
  %slot = alloca i32
  br i1 %c, label %set, label %join
set:
  store i32 %x, ptr %slot
  br label %join
join:
  %value = load i32, ptr %slot
  ret i32 %value
}
