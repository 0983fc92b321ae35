; not: load
; check: switch i64
declare void @note(i32)
declare i32 @next()

@labels = internal constant [6 x i64] [i64 3, i64 1, i64 5, i64 2, i64 4, i64 1]

define void @f() {
entry:
  br label %dispatch
dispatch:
  %label = phi i64 [ 2, %entry ], [ %loaded, %fetch ]
  switch i64 %label, label %never [ i64 1, label %out  i64 2, label %a  i64 3, label %b  i64 4, label %c  i64 5, label %fetch ]
a:
  call void @note(i32 1)
  br label %fetch
b:
  call void @note(i32 2)
  br label %fetch
c:
  call void @note(i32 3)
  br label %fetch
fetch:
  %input = call i32 @next()
  %wide = sext i32 %input to i64
  %op = urem i64 %wide, 6
  %entry.address = getelementptr inbounds i64, ptr @labels, i64 %op
  %loaded = load i64, ptr %entry.address
  br label %dispatch
never:
  unreachable
out:
  ret void
}
