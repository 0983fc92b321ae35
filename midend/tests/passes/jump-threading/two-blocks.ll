; The phi is one branch further up than the test that it decides.
; not: icmp eq i32 %mode
declare void @note(i32)
declare i1 @pick()

define void @f(i1 %c) {
entry:
  br i1 %c, label %a, label %first
a:
  call void @note(i32 1)
  br label %first
first:
  %mode = phi i32 [ 0, %entry ], [ 1, %a ]
  %coin = call i1 @pick()
  br i1 %coin, label %second, label %out
second:
  %plain = icmp eq i32 %mode, 0
  br i1 %plain, label %yes, label %out
yes:
  call void @note(i32 2)
  br label %out
out:
  ret void
}
