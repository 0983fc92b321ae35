int size(void);
int first = 1;
int second = first;
int table[size()];
