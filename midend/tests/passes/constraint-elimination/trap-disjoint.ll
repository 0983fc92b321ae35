; Once an operand is folded, the two may both be true.
; check: %either = or i1
define i1 @f(i32 %a, i32 %b) {
entry:
  %same = icmp eq i32 %a, %b
  %other = icmp ne i32 %a, %b
  %either = or disjoint i1 %same, %other
  ret i1 %either
}
