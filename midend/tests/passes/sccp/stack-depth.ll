; A test for equality stops the depth, and so does a check that comes after the step.
; expect: checks=1
; check: call void @jib.check.index.i32(i32 %top, i32 64)
define void @f() {
entry:
  br label %loop
loop:
  %depth = phi i32 [ 0, %entry ], [ %deeper, %push ], [ 0, %loop ]
  %top = phi i32 [ 0, %entry ], [ %higher, %push ], [ %top, %loop ]
  %full = icmp eq i32 %depth, 32
  br i1 %full, label %loop, label %push
push:
  call void @jib.check.index.i32(i32 %depth, i32 32)
  %deeper = add nsw i32 %depth, 1
  call void @jib.check.add.i32(i32 %top, i32 1)
  %higher = add nsw i32 %top, 1
  call void @jib.check.index.i32(i32 %top, i32 64)
  br label %loop
}
