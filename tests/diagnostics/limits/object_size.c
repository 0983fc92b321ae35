char global[1L << 40];
typedef long enormous[1L << 62];
void local(void) {
    char automatic[1L << 31];
    (void)automatic;
}
