int octal = 089;
int suffix = 10px;
long huge = 99999999999999999999;
char empty = '';
