typedef unsigned long offset_t;
ofset_t position;
