int main(void) { return helper(); }
int helper(void) { return 0; }
