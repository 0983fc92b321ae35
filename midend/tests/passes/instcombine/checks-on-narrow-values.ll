; Only the product of two 16-bit values can overflow.
; expect: checks=1
; check: jib.check.mul
define void @f(i16 %a, i16 %b, i8 %byte) {
entry:
  %x = zext i16 %a to i32
  %y = zext i16 %b to i32
  %index = zext i8 %byte to i64
  call void @jib.check.add(i32 %x, i32 %y)
  call void @jib.check.index(i64 %index, i64 256)
  call void @jib.check.mul(i32 %x, i32 %y)
  ret void
}
