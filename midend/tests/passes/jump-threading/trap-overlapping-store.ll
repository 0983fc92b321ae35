; The narrow store changes part of the flag, and `%q` may be `%p`.
; expect: unchanged
declare void @note(i32)

define void @f(i1 %c, ptr %p, ptr %q) {
entry:
  br i1 %c, label %a, label %b
a:
  store i32 0, ptr %p
  %byte = getelementptr inbounds i8, ptr %p, i64 1
  store i8 1, ptr %byte
  br label %merge
b:
  store i32 0, ptr %p
  store i32 1, ptr %q
  br label %merge
merge:
  %flag = load i32, ptr %p
  %clear = icmp eq i32 %flag, 0
  br i1 %clear, label %out, label %set
set:
  call void @note(i32 %flag)
  br label %out
out:
  ret void
}
