; `tolower` and `toupper` become look-ups in glibc's tables.
; passes: inferattrs,inline
; input: -129
; input: -128
; input: -2
; input: -1
; input: 65
; input: 122
; input: 255
; input: 256
; check: define i32 @f
; not: @tolower
; check: @__ctype_tolower_loc
; not: @toupper
; check: @__ctype_toupper_loc
declare i32 @tolower(i32)
declare i32 @toupper(i32)

define i32 @f(i32 %c) {
entry:
  %lower = call i32 @tolower(i32 %c)
  %upper = call i32 @toupper(i32 %c)
  %moved = shl i32 %upper, 10
  %both = add i32 %lower, %moved
  ret i32 %both
}
