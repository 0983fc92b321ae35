int negative[-1];
int grid[3][];
int (make(void))[3];
void local(int n) {
    int unsized[];
    int variable[n] = {1, 2};
    int scalar[2] = 1;
}
