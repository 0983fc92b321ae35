void fixed(int values[4]), counted(int n, int values[n]), at_least(int values[static 4]);
void call(void) {
    int three[3] = {0};
    fixed(three);
    counted(3, three);
    counted(4, three);
    at_least(three);
}
