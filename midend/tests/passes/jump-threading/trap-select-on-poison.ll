; The condition is poison for the largest x, and the program may stop before it tests the phi.
; input: 1, 2147483647
; check: freeze
declare void @note(i32)

define void @f(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %merge
a:
  %up = add nsw i32 %x, 1
  %large = icmp sgt i32 %up, 5
  %chosen = select i1 %large, i32 1, i32 %x
  br label %merge
merge:
  %code = phi i32 [ %x, %entry ], [ %chosen, %a ]
  call void @jib.check.add(i32 %x, i32 1)
  %one = icmp eq i32 %code, 1
  br i1 %one, label %yes, label %out
yes:
  call void @note(i32 1)
  br label %out
out:
  ret void
}
