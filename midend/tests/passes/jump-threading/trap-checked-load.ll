; The reload must not move above the check that makes it safe.
; expect: unchanged
declare void @note(i32)

@table = global [4 x i32] zeroinitializer

define void @f(i1 %c, i64 %i) {
entry:
  %p = getelementptr inbounds i32, ptr @table, i64 %i
  br i1 %c, label %a, label %merge
a:
  call void @jib.check.index(i64 %i, i64 4)
  store i32 0, ptr %p
  br label %merge
merge:
  call void @jib.check.index(i64 %i, i64 4)
  %flag = load i32, ptr %p
  %clear = icmp eq i32 %flag, 0
  br i1 %clear, label %out, label %set
set:
  call void @note(i32 %flag)
  br label %out
out:
  ret void
}
