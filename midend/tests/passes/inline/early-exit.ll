; threshold: inline-threshold=0
; check: @f(
; check: icmp eq i32 %x, 0
; check: call i32 @callee
declare i32 @work(i32)
define i32 @callee(i32 %n) {
entry:
  %none = icmp eq i32 %n, 0
  br i1 %none, label %exit, label %slow
slow:
  %first = call i32 @work(i32 %n)
  %second = call i32 @work(i32 %first)
  br label %exit
exit:
  %result = phi i32 [ 1, %entry ], [ %second, %slow ]
  ret i32 %result
}
define i32 @f(i32 %x) {
entry:
  %result = call i32 @callee(i32 %x)
  ret i32 %result
}
