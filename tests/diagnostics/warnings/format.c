int printf(const char *, ...), scanf(const char *, ...);
void show(long count, double mean, int n) {
    printf("%d items, mean %s\n", count, mean);
    printf("%d and %d\n", n);
    printf("done\n", n);
    scanf("%d %f", n, &mean);
    printf("%*ld %.2f%% %c %zu\n", n, count, mean, 'c', sizeof n);
}
