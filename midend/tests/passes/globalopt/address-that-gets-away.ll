; expect: unchanged
@passed = internal global i32 1
@listed = internal global i32 2
@list = global ptr @listed
@returned = internal global i32 3
declare void @change(ptr)
define ptr @f() {
entry:
  call void @change(ptr @passed)
  ret ptr @returned
}
