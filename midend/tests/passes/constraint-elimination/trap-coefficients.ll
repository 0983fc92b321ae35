; Factors beyond 64 bits, a shift into the sign bit, a constant with two readings, and a wide type.
; expect: keep keep keep keep
; input: 1, 1
; input: 0, -1
define void @f(i64 %x, i128 %wide) {
entry:
  %a = mul i64 %x, 9223372036854775807
  %b = mul i64 %a, 9223372036854775807
  %c = mul i64 %b, 9223372036854775807
  %product = icmp uge i64 %c, %x
  call void @use(i1 %product)
  %top = shl nuw i64 %x, 63
  %shifted = icmp sge i64 %top, 0
  call void @use(i1 %shifted)
  %less = add nsw i64 %x, -1
  %read = icmp ult i64 %less, %x
  call void @use(i1 %read)
  %is.large = icmp ugt i128 %wide, 170141183460469231731687303715884105727
  call void @use(i1 %is.large)
  ret void
}

declare void @use(i1)
