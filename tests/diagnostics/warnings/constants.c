unsigned char byte = 300;
int letters = 'ab';
int pair[2] = {1, 2, 3};
char word[3] = "word";
