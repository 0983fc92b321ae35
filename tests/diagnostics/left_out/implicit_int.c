static counter;
