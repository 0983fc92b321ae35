int total = 1;
int total = 2;
void step(int size) { int size = 2; (void)size; }
void step(int size) { (void)size; }
enum color { RED, GREEN, RED };
struct pair { int first, first; };
struct pair { int other; };
typedef int number;
typedef long number;
