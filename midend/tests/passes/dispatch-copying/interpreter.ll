; Each of the eight cases that go round again ends in a switch of its own, after the shared step.
; check: switch
; check: switch
; check: switch
; check: switch
; check: switch
; check: switch
; check: switch
; check: switch
; check: switch
; not: switch
declare i32 @next()

define i32 @f() {
entry:
  br label %head
head:
  %sum = phi i32 [ 0, %entry ], [ %stepped, %latch ]
  %op = call i32 @next()
  switch i32 %op, label %out [
    i32 0, label %op0
    i32 1, label %op1
    i32 2, label %op2
    i32 3, label %op3
    i32 4, label %op4
    i32 5, label %op5
    i32 6, label %op6
    i32 7, label %op7
  ]
op0:
  %v0 = mul i32 %sum, 2
  br label %latch
op1:
  %v1 = mul i32 %sum, 3
  br label %latch
op2:
  %v2 = mul i32 %sum, 4
  br label %latch
op3:
  %v3 = mul i32 %sum, 5
  br label %latch
op4:
  %v4 = mul i32 %sum, 6
  br label %latch
op5:
  %v5 = mul i32 %sum, 7
  br label %latch
op6:
  %v6 = mul i32 %sum, 8
  br label %latch
op7:
  %v7 = mul i32 %sum, 9
  br label %latch
latch:
  %v = phi i32 [ %v0, %op0 ], [ %v1, %op1 ], [ %v2, %op2 ], [ %v3, %op3 ], [ %v4, %op4 ], [ %v5, %op5 ], [ %v6, %op6 ], [ %v7, %op7 ]
  %stepped = add i32 %v, 1
  br label %head
out:
  ret i32 %sum
}
