; expect: unchanged
define void @f(i1 %c, i64 %i) {
entry:
  br i1 %c, label %side, label %join
side:
  call void @jib.check.index(i64 %i, i64 10)
  br label %join
join:
  call void @jib.check.index(i64 %i, i64 10)
  ret void
}
