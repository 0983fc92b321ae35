; Threading cuts off a loop whose values refer to themselves once its phi is gone.
; expect: condbr<=1
declare void @note(i32)

define i32 @f(i1 %c) {
entry:
  br i1 %c, label %a, label %merge
a:
  call void @note(i32 1)
  br label %merge
merge:
  %code = phi i32 [ 1, %entry ], [ 2, %a ]
  %never = icmp eq i32 %code, 0
  br i1 %never, label %spin, label %out
spin:
  %x = phi i32 [ %code, %merge ], [ %x.up, %spin ]
  %x.up = add i32 %x, 1
  %again = icmp ne i32 %x.up, 0
  br i1 %again, label %spin, label %out
out:
  ret i32 %code
}
