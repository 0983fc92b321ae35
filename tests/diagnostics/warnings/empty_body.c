void report(void);
void check(int failed) {
    if (failed);
        report;
}
