; A row of a thumbnail is found in the larger picture. The proof multiplies rows, and those about the
; loop's rounds must not take their place. The check of a row far beyond stays.
; expect: checks=1
; input: 7, 9, 300
define void @f(i32 %seed, i32 %other, i32 %rows, ptr %out) {
entry:
  %less = urem i32 %seed, 100
  %stride = sub nuw nsw i32 720, %less
  %more = urem i32 %other, 200
  %last = add nuw nsw i32 %more, 359
  %span = shl nuw nsw i32 %last, 8
  %has.rows = icmp sgt i32 %rows, 0
  %is.small = icmp slt i32 %rows, 1000
  %is.sane = and i1 %has.rows, %is.small
  br i1 %is.sane, label %sized, label %exit
sized:
  %step = udiv i32 %span, %rows
  br label %loop
loop:
  %y = phi i32 [ 0, %sized ], [ %next, %body ]
  %to = phi ptr [ %out, %sized ], [ %further, %body ]
  %is.inside = icmp slt i32 %y, %rows
  br i1 %is.inside, label %body, label %exit
body:
  %scaled = mul nuw nsw i32 %y, %step
  %row = lshr i32 %scaled, 8
  %at = mul nuw nsw i32 %row, %stride
  call void @jib.check.index.i32(i32 %at, i32 2073600)
  %far.row = add nuw nsw i32 %row, 2500
  %far = mul nuw nsw i32 %far.row, %stride
  call void @jib.check.index.i32(i32 %far, i32 2073600)
  %further = getelementptr i8, ptr %to, i64 3
  %next = add nuw nsw i32 %y, 1
  br label %loop
exit:
  ret void
}
