int mean(int total, int count) {
    return totla / count + totla % count;
}
