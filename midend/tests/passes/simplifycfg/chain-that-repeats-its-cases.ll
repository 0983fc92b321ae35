; The last two tests can never hold.
; expect: condbr<=1
; not: ret i32 30
; input: 0
; input: 1
define i32 @f(i32 %x) {
entry:
  %a = icmp eq i32 %x, 0
  br i1 %a, label %ten, label %second
second:
  %b = icmp eq i32 %x, 1
  br i1 %b, label %twenty, label %third
third:
  %c = icmp eq i32 %x, 0
  br i1 %c, label %thirty, label %fourth
fourth:
  %d = icmp eq i32 %x, 1
  br i1 %d, label %thirty, label %none
ten:
  ret i32 10
twenty:
  ret i32 20
thirty:
  ret i32 30
none:
  ret i32 0
}
