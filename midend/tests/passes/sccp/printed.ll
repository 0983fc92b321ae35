; passes: print<predicateinfo>
; check: ; branch on %both, true edge to %then: %x slt %n
; nextln: %x.0 = bitcast i32 %x to i32
; check: ; branch on %both, true edge to %then: %x ne 3
; nextln: %x.1 = bitcast i32 %x.0 to i32
; nextln: br i1 %both
; check: call void @llvm.assume(i1 %positive)
; nextln: ; assume of %positive: %x sgt 0
; nextln: %x.2 = bitcast i32 %x.1 to i32
; nextln: ; switch on %n, edge to %exit, for its phis only: %n eq 9
; check: %result = phi i32
; sameln: [ %x, %entry ], [ %n.1, %then ]
; input: 1, 9
define i32 @f(i32 %x, i32 %n) {
entry:
  %below = icmp slt i32 %x, %n
  %differs = icmp ne i32 %x, 3
  %both = and i1 %below, %differs
  br i1 %both, label %then, label %exit
then:
  %positive = icmp sgt i32 %x, 0
  call void @llvm.assume(i1 %positive)
  switch i32 %n, label %other [ i32 9, label %exit ]
other:
  br label %exit
exit:
  %result = phi i32 [ %x, %entry ], [ %n, %then ], [ %x, %other ]
  ret i32 %result
}
