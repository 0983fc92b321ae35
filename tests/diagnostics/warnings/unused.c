static int never_called(int ignored) { return 0; }
__attribute__((warn_unused_result, deprecated)) int reserve(void);
void work(void) {
    int unused, only_set;
    only_set = 1;
again:
    reserve();
}
