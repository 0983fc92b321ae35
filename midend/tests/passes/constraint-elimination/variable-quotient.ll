; A flat index comes apart into a row and a column, and a checked size vouches for smaller products.
; expect: true keep
; expect: checks=1
; input: 7, 3, 4, 1
define void @f(i32 %k, i32 %h, i32 %w, i32 %i) {
entry:
  %is.wide = icmp sgt i32 %w, 0
  %is.row = icmp ult i32 %i, %h
  %is.high = icmp sgt i32 %h, 0
  %has.cells = and i1 %is.wide, %is.high
  %all = and i1 %has.cells, %is.row
  br i1 %all, label %sized, label %exit
sized:
  call void @jib.check.mul.i32(i32 %h, i32 %w)
  %size = mul nsw i32 %h, %w
  call void @jib.check.mul.i32(i32 %i, i32 %w)
  %inside = icmp ult i32 %k, %size
  br i1 %inside, label %then, label %exit
then:
  %row = udiv i32 %k, %w
  %a = icmp ult i32 %row, %h
  call void @use(i1 %a)
  %b = icmp ult i32 %row, %w
  call void @use(i1 %b)
  br label %exit
exit:
  ret void
}

declare void @use(i1)
