int limit(void);
static int limit(void) { return 1; }
