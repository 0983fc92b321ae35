unsigned long count(int values[10]) { return sizeof values / sizeof values[0]; }
