void stray(int x) {
    if (x) break;
    continue;
case 1:;
}
