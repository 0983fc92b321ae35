enum color { RED, GREEN, BLUE };
int is_warm(enum color color) {
    switch (color) {
    case RED: return 1;
    case GREEN: return 0;
    }
    return 0;
}
