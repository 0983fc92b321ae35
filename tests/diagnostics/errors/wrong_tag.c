struct shape { int sides; };
union shape *current;
