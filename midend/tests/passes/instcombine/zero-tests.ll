; check: @both
; nextln: entry
; nextln: or i32
; nextln: icmp eq
define i1 @both(i32 %x, i32 %y) {
entry:
  %a = icmp eq i32 %x, 0
  %b = icmp eq i32 %y, 0
  %c = and i1 %a, %b
  ret i1 %c
}

; check: @either
; not: or i32
define i1 @either(i32 %x, i32 %y) {
entry:
  %a = icmp eq i32 %x, 0
  %b = icmp eq i32 %y, 0
  %c = or i1 %a, %b
  ret i1 %c
}
