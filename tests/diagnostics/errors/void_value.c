void log_it(void);
int result(void) {
    void nothing;
    return log_it();
}
