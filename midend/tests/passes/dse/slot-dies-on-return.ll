; check: store i32 1
; not: store
declare void @look(ptr)
define void @f() {
entry:
  %slot = alloca i32
  store i32 1, ptr %slot
  call void @look(ptr %slot)
  store i32 2, ptr %slot
  ret void
}
