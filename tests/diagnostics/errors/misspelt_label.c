void release(void);
void work(int failed) {
    if (failed) goto claenup;
    goto cleanup;
cleanup:
    release();
}
