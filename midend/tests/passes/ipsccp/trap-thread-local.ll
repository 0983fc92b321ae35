; The address that one thread has stored is not that of another's variable.
; check: store i32 1, ptr %theirs
@own = internal thread_local global i32 0
@shared = internal global ptr null

define void @publish() {
entry:
  store ptr @own, ptr @shared
  ret void
}

define void @write() {
entry:
  %theirs = load ptr, ptr @shared
  %is.set = icmp ne ptr %theirs, null
  br i1 %is.set, label %then, label %exit
then:
  store i32 1, ptr %theirs
  br label %exit
exit:
  ret void
}
