; Every call keeps %i below %n, through recursion too. One call lets %j reach it.
; passes: ipsccp,deadargelim,constraint-elimination
; expect: checks=1
; check: call void @jib.check.index.i32(i32 %j, i32 %n)
; input: 3
define internal void @at(i32 %unused, i32 %n, i32 %i, i32 %j) {
entry:
  call void @jib.check.index.i32(i32 %i, i32 %n)
  call void @jib.check.index.i32(i32 %j, i32 %n)
  %more = icmp ugt i32 %i, 0
  br i1 %more, label %again, label %exit
again:
  %less = add i32 %i, -1
  call void @at(i32 0, i32 %n, i32 %less, i32 %less)
  ret void
exit:
  ret void
}

define void @f(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %i.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %i.next = add nsw i32 %i, 1
  call void @at(i32 0, i32 %n, i32 %i, i32 %i.next)
  br label %loop
exit:
  ret void
}
