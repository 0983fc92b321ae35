; check: @fixed(
; check: ret i16 770
; check: @changeable(
; check: load
@table = constant [4 x i8] c"\01\02\03\04"
@variable = global i16 5
define i16 @fixed() {
entry:
  %middle = getelementptr inbounds i8, ptr @table, i64 1
  %value = load i16, ptr %middle
  ret i16 %value
}
define i16 @changeable() {
entry:
  %value = load i16, ptr @variable
  ret i16 %value
}
