int name(int x, int y, double d) {
    switch (x) {
    case 1: case 2: return 1;
    case 1 + 1: return 2;
    case y: return 3;
    default: break;
    default: break;
    }
    switch (d) {}
    return 0;
}
