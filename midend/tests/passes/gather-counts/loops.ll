@counters = global [2 x i64] zeroinitializer
declare void @jib.profile.count(ptr, i64, i64, i1)
declare void @jib.profile.call(ptr, i64, i64, i1)

; check: @holds
; not: @jib.profile.count
; check: br i1
; check: @jib.profile.count
; check: @jib.profile.count
define void @holds(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @jib.profile.count(ptr @counters, i64 0, i64 1, i1 false)
  call void @jib.profile.count(ptr @counters, i64 1, i64 1, i1 false)
  call void @jib.profile.count(ptr @counters, i64 1, i64 2, i1 false)
  %next = add i32 %i, 1
  %few = and i32 %n, 15
  %again = icmp ult i32 %next, %few
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A signal must find the counts of finished calls in memory.
; check: @starts_calls
; check: @jib.profile.call
; nextln: @jib.profile.count(ptr @counters, i64 1, i64 3
; check: br i1
define void @starts_calls(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @jib.profile.call(ptr @counters, i64 0, i64 1, i1 false)
  call void @jib.profile.count(ptr @counters, i64 1, i64 1, i1 false)
  call void @jib.profile.count(ptr @counters, i64 1, i64 2, i1 false)
  %next = add i32 %i, 1
  %few = and i32 %n, 15
  %again = icmp ult i32 %next, %few
  br i1 %again, label %loop, label %done
done:
  ret void
}
