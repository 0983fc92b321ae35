; The middle rounds lose the clamp.
; passes: loop-bound-split,adce
; input: 1
; input: 2
; input: 40
; check: phi i64
; check: llvm.smax.i32
; not: llvm.smax.i32(i32 %
define i32 @f(i32 %n, i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %exit
body:
  %left = add nsw i32 %i, -1
  %at = call i32 @llvm.smax.i32(i32 %left, i32 0)
  %mixed = mul i32 %sum, 31
  %sum.next = add i32 %mixed, %at
  %next = add nsw i32 %i, 1
  br label %loop
exit:
  ret i32 %sum
}
