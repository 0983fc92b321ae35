; expect: unchanged
declare void @keep(ptr)
define i32 @f(i32 %x) {
entry:
  %passed = alloca i32
  %shared = alloca i32
  store i32 %x, ptr %passed
  store volatile i32 %x, ptr %shared
  call void @keep(ptr %passed)
  %value = load i32, ptr %passed
  ret i32 %value
}
