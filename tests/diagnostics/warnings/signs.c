int is_before(int index, unsigned long size) { return index < size; }
