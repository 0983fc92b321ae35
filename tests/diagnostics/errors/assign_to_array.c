char name[8];
void rename_it(void) { name = "other"; }
