int total(void) {
    int sum;
    sum += 1;
    return sum;
}
