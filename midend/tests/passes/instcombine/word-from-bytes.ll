; check: load i16
; nextln: bswap
; check: @disturbed(
; not: i16, ptr
define i32 @big_endian(ptr %p) {
entry:
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %a = load i8, ptr %p
  %b = load i8, ptr %next
  %high = zext i8 %a to i32
  %low = zext i8 %b to i32
  %moved = shl i32 %high, 8
  %word = or i32 %moved, %low
  ret i32 %word
}
define i32 @disturbed(ptr %p) {
entry:
  %next = getelementptr inbounds i8, ptr %p, i64 1
  %a = load i8, ptr %p
  store i8 0, ptr %p
  %b = load i8, ptr %next
  %high = zext i8 %a to i32
  %low = zext i8 %b to i32
  %moved = shl i32 %high, 8
  %word = or i32 %moved, %low
  ret i32 %word
}
