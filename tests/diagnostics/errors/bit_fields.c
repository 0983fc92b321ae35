struct flags { unsigned wide : 33; float real : 2; unsigned ok : 1; };
void *address(struct flags *f) { return &f->ok; }
